from collections import *
from math import *

is_many = isinstance(OrderedDict(), Iterable)
