from collections import *
from typing import *

is_many = isinstance(OrderedDict(), Iterable)
