class Cursor(object):
    def next(self):
        return 1


def first(rows):
    for _ in xrange(2):
        row = rows.next()
    return row
