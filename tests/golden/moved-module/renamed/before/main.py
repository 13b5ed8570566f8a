import cPickle, json
import ConfigParser
import itertools
import Queue as queue
import string
import StringIO
import sys
import urllib
import urllib2
from itertools import count, izip, izip_longest
from urlparse import urlparse


def download(url):
    try:
        return urllib2.urlopen(urllib2.Request(url)).read()
    except urllib2.URLError:
        return urllib.urlretrieve(url)


def configure():
    sys.setdefaultencoding("utf8")
    return ConfigParser.SafeConfigParser()


text, packed = StringIO.StringIO(), StringIO.StringIO()
text.write("line")
cPickle.dump([1, 2], packed)
jobs = queue.Queue()
jobs.put(3)
endless = izip(count(), count(5))
print(json.dumps([
    text.getvalue(),
    cPickle.loads(packed.getvalue()),
    jobs.get(),
    list(itertools.islice(endless, 2)),
    list(izip_longest("ab", "c")),
    list(itertools.imap(abs, [-1])),
    urlparse("s://h/p").path + urllib.quote("a b") + string.lowercase[:2],
    min(sys.maxint, 7),
]))
