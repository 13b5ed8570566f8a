import sys

if sys.version_info[0] >= 3:
    xrange = range
try:
    text = unicode
except NameError:
    text = str
try:
    input = raw_input
except:
    pass
OLD = sys.version_info < (3,)
strings = basestring if OLD else str
