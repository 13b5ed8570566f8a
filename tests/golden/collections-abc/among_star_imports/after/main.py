from collections import *
from math import *
import collections.abc

is_many = isinstance(OrderedDict(), collections.abc.Iterable)
