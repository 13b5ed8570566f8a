import six
from compat import *
from functools import reduce


def total(file, long):
    if six.PY2:
        return unichr(long)
    return reduce(max, xrange(long)), file.long()
