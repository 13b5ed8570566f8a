"""Starts the probe, which runs the user's script.

python launch.py OPTIONS (SCRIPT | -m MODULE) [ARG...]
"""

import importlib
import os
import sys

PACKAGE = "_gradfix_probe"


def launch():
    # type: () -> None
    """Load the package by its folder: nothing of gradfix may be on the script's `sys.path`."""
    folder = os.path.dirname(os.path.abspath(__file__))
    if os.path.realpath(sys.path[0]) == os.path.realpath(folder):
        del sys.path[0]
    package = sys.modules[PACKAGE] = type(sys)(PACKAGE)
    # Python 2 clears a module that nothing holds, and the script is about to become `__main__`.
    vars(package).update(__path__=[folder], MYPY=False, launcher=sys.modules["__main__"])
    importlib.import_module(PACKAGE + ".start").start(sys.argv[1], sys.argv[2:])


if __name__ == "__main__":
    launch()
