import json


class Countdown(object):
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def next(self):
        if not self:
            raise StopIteration
        self.left -= 1
        return self.left

    def __next__(self):
        return self.next()

    def __nonzero__(self):
        return self.left

    def __bool__(self):
        return bool(self.__nonzero__())

    def __div__(self, parts):
        return Countdown(self.left // parts)

    def __truediv__(self, other):
        return self.__div__(other)


class Doubled(Countdown):
    def next(self):
        return 2 * Countdown.next(self)


class Ranked(object):
    __metaclass__ = type("Meta", (type,), {})

    def __cmp__(self, other):
        return 0


print(json.dumps([list(Countdown(6) / 2), list(Doubled(3)), list(xrange(2))]))
