import fractions
import inspect
import string
import types
import math

names = inspect.getfullargspec(print)[0]
a, b, c, d = inspect.getargspec(print)
line = string.join(names, "-")
step = math.gcd(4, 6)
is_list = type(names) == list
