import itertools
import json


def numbers():
    yield 1
    yield 2


class Trainer(object):
    def __init__(self, loader):
        self.batches = None
        self.loader = loader

    def step(self):
        try:
            return self.batches.next()
        except Exception:
            self.batches = iter(self.loader)
            return self.batches.next()


source = numbers()
source.next()
new_id = itertools.count(5).next
trainer = Trainer([7])
print(json.dumps([source.next(), new_id(), trainer.step(), trainer.step(), (n for n in [3]).next()]))
