import collections
from collections import (
    Mapping,  # batches
    OrderedDict,
)


def is_nested(x):
    return isinstance(x, (Mapping, collections.Sequence)) or isinstance(x, collections.deque)
