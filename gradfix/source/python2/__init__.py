"""Python 2 syntax, and the rest of what stops an old file from parsing today."""

from gradfix.source.python2.repairs import python2_repairs, shows_python2
from gradfix.source.python2.source import Repair

__all__ = ["Repair", "python2_repairs", "shows_python2"]
