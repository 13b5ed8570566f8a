class Batches(object):
    def __iter__(self):
        return self

    def next(self):
        return 1

    __next__ = next


class Pager(object):
    def __iter__(self):
        return iter([])

    def next(self):
        return 2
