"""Runs the script, the module or the tests as Python itself would."""

import importlib
import os
import runpy
import sys
import traceback
import types

from . import MYPY
from .frames import is_launcher

if MYPY:
    from .hints import Any
    from .session import Session


class PytestPlugin(object):
    """Tells the errors that failed a test from those that a test expected."""

    def __init__(self, session):
        # type: (Session) -> None
        self.session = session
        self.failures = session.ending.setdefault("errors", [])

    def pytest_exception_interact(self, call):
        # type: (Any) -> None
        error = self.session.note_error(call.excinfo.value, call.excinfo.tb)
        if error not in self.failures:
            error["scenes"] = self.session.examine_crash(call.excinfo.tb)
            self.failures.append(error)

    def pytest_runtest_logfinish(self):
        # type: () -> None
        self.session.end_test()


def run_file(path):
    # type: (str) -> None
    """As `python PATH` does. `runpy` leaves `__file__` relative, and takes `__main__` away before the exit handlers."""
    script = types.ModuleType("__main__")
    script.__file__ = os.path.abspath(path) if sys.version_info[:2] >= (3, 9) else path
    vars(script)["__builtins__"] = vars(sys.modules["__main__"])["__builtins__"]
    with open(path, "rb") as source:
        code = compile(source.read(), os.path.abspath(path), "exec")
    sys.modules["__main__"] = script
    exec(code, vars(script))


def run_script(session, command):
    # type: (Session, list[str]) -> None
    try:
        if command[:2] == ["-m", "pytest"]:
            sys.argv = command[1:]
            sys.exit(importlib.import_module("pytest").main(command[2:], plugins=[PytestPlugin(session)]))
        elif command[0] == "-m":
            sys.argv = command[1:]
            runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = command
            run_file(command[0])
    except SystemExit as error:
        session.seen["exit"] = session.note_error(error, sys.exc_info()[2])
        raise
    except KeyboardInterrupt:
        session.stop("interrupted")
    except BaseException as error:
        frames = sys.exc_info()[2]
        session.note_crash(error, frames)
        print_traceback(error, frames)
        sys.exit(1)


def print_traceback(error, frames):
    # type: (BaseException, Any) -> None
    """As Python would have, without the probe's own frames."""
    entries = [entry for entry in traceback.extract_tb(frames) if not is_launcher(entry[0])]
    lines = traceback.format_list(entries) + traceback.format_exception_only(type(error), error)
    sys.stderr.write("Traceback (most recent call last):\n" + "".join(lines))
