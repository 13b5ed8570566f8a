import sys
from Queue import Queue

try:
    import cPickle as pickle
except ImportError:
    import pickle
try:
    from io import StringIO
except ImportError:
    from StringIO import StringIO
if sys.version_info[0] == 2:
    import urllib2


def fetch(url):
    return urllib2.urlopen(url), StringIO()


largest = sys.maxint if hasattr(sys, "maxint") else sys.maxsize
