import json
import random


class Schedule(object):
    def __init__(self, text):
        self.steps = map(int, text.split())
        self.order = range(3)

    def passed(self, epoch):
        return sum(1 for step in self.steps if step <= epoch)

    def grow(self):
        self.order.append(3)
        return self.order


def pairs(values):
    return zip(values, values[1:])


def last(values):
    return values[-1]


schedule = Schedule("2 4")
counts = {"a": 1, "b": 0}
for name in counts.keys():
    if not counts[name]:
        del counts[name]
seen = []
map(seen.append, "ab")
scales = map(float, ["1", "2"])
totals = [sum(scales) * n for n in xrange(1, 3)]
found = filter(None, [0, 0])
padded = [9] + range(2)
once = map(abs, [-1, -2])
size = sum(once)
queue = [1, 1, 2]
for each in filter(lambda n: n < 2, queue):
    queue.remove(each)
order = range(4)[1:]
random.shuffle(order)
print(json.dumps([
    [schedule.passed(3), schedule.passed(5), schedule.grow()],
    [pairs([1, 2, 3])[0], last(counts.values()), counts.items()],
    [seen, totals, bool(found), padded, size + sum(queue) - 2, sorted(order)],
    [filter(str.isdigit, "conv12"), range(2) == [0, 1]],
]))
