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
            return next(self.batches)
        except Exception:
            self.batches = iter(self.loader)
            return next(self.batches)


source = numbers()
next(source)
new_id = itertools.count(5).__next__
trainer = Trainer([7])
print(json.dumps([next(source), new_id(), trainer.step(), trainer.step(), next((n for n in [3]))]))
