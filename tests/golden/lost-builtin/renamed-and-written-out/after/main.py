import json
import operator
import sys
import builtins
from functools import reduce


def describe(value, str="text"):
    if isinstance(value, builtins.str):
        return str
    return "whole" if isinstance(value, int) else builtins.str(value)


def ask(input):
    return builtins.input(input)


def load(path):
    with open(path) as source:
        return source.read()


def run(path, scope):
    exec(open(path).read(), scope)


class Failure(Exception):
    pass


sizes = [2, 3, 4]
raw = b"caf\xc3\xa9"
print(json.dumps([
    [step for step in range(1, 7, 2)],
    reduce(operator.mul, sizes),
    [describe(each) for each in ("a", 1, 2.5)],
    -((sizes[0] > sizes[1]) - (sizes[0] < sizes[1])) * 2,
    max(*sizes),
    chr(97) + (raw.decode("utf8") if isinstance(raw, bytes) else raw).upper(),
    int("12"),
]))
