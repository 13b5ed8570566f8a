import string
from inspect import getargspec, isclass
from string import ascii_letters, join


def parameters(function):
    return [] if isclass(function) else getargspec(function).args


def letters(lines):
    return [line for line in map(string.strip, lines) if line in ascii_letters]
