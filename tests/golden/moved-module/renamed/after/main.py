import pickle, json
import configparser
import itertools
import queue
import string
import sys
import urllib
from itertools import count, zip_longest
from urllib.parse import urlparse
import io
import urllib.request
import urllib.error
import urllib.parse


def download(url):
    try:
        return urllib.request.urlopen(urllib.request.Request(url)).read()
    except urllib.error.URLError:
        return urllib.request.urlretrieve(url)


def configure():
    return configparser.ConfigParser()


text, packed = io.StringIO(), io.BytesIO()
text.write("line")
pickle.dump([1, 2], packed)
jobs = queue.Queue()
jobs.put(3)
endless = zip(count(), count(5))
print(json.dumps([
    text.getvalue(),
    pickle.loads(packed.getvalue()),
    jobs.get(),
    list(itertools.islice(endless, 2)),
    list(zip_longest("ab", "c")),
    list(map(abs, [-1])),
    urlparse("s://h/p").path + urllib.parse.quote("a b") + string.ascii_lowercase[:2],
    min(sys.maxsize, 7),
]))
