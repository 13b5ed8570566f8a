import collections
from collections import (
    # batches
    OrderedDict,
)
import collections.abc
from collections.abc import Mapping


def is_nested(x):
    return isinstance(x, (Mapping, collections.abc.Sequence)) or isinstance(x, collections.deque)
