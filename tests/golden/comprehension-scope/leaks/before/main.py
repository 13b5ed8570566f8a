class Config(object):
    base = 16
    widths = [base * 2 ** n for n in xrange(3)]


def deepest(level):
    sizes = [2 ** level for level in xrange(4)]
    return sizes, level
