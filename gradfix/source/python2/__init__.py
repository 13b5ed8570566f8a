"""Python 2 syntax, and the rest of what stops an old file from parsing today. It is slow to load: import it late."""

from gradfix.source.python2.repairs import python2_repairs
from gradfix.source.python2.source import Repair

__all__ = ["Repair", "python2_repairs"]
