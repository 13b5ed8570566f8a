import string
from inspect import isclass
from string import ascii_letters
import inspect


def parameters(function):
    return [] if isclass(function) else inspect.getfullargspec(function).args


def letters(lines):
    return [line for line in map(string.strip, lines) if line in ascii_letters]
