import json
import operator
import sys

reload(sys)


def describe(value, str="text"):
    if isinstance(value, basestring):
        return str
    return "whole" if isinstance(value, (int, long)) else unicode(value)


def ask(input):
    return raw_input(input)


def load(path):
    with file(path) as source:
        return source.read()


def run(path, scope):
    execfile(path, scope)


class Failure(StandardError):
    pass


sizes = [2, 3, 4]
raw = b"caf\xc3\xa9"
print(json.dumps([
    [step for step in xrange(1, 7, 2)],
    reduce(operator.mul, sizes),
    [describe(each) for each in ("a", 1, 2.5)],
    -cmp(sizes[0], sizes[1]) * 2,
    apply(max, sizes),
    unichr(97) + unicode(raw, "utf8").upper(),
    long("12"),
]))
