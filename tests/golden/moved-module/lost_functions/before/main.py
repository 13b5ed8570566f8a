import fractions
import inspect
import string
import types

names = inspect.getargspec(print)[0]
a, b, c, d = inspect.getargspec(print)
line = string.join(names, "-")
step = fractions.gcd(4, 6)
is_list = type(names) == types.ListType
