import collections
import sys

try:
    from collections.abc import Iterable
except ImportError:
    from collections import Iterable

if sys.version_info < (3, 3):
    Sequence = collections.Sequence
else:
    Sequence = collections.abc.Sequence
