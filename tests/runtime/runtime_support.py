"""What the tests of `trace` and `verify` share."""

import json
import os
import shutil
import subprocess
import tomllib

import pytest
from support import TESTS, gradfix

OLD_PYTHON = os.environ.get("GRADFIX_OLD_PYTHON")
needs_old_torch = pytest.mark.skipif(not OLD_PYTHON, reason="GRADFIX_OLD_PYTHON names no interpreter")
PYTHON_2 = os.environ.get("GRADFIX_PYTHON_2")
needs_python_2 = pytest.mark.skipif(not PYTHON_2, reason="GRADFIX_PYTHON_2 names no interpreter")

# Importing torch takes seconds, so one process runs many cases.
RUN_ALL = """
import glob, os, runpy, sys

for script in sorted(glob.glob(os.path.abspath("*/main.py"))):
    folder, path = os.path.dirname(script), list(sys.path)
    sys.path.insert(0, folder)
    runpy.run_path(script, run_name="__main__")
    sys.path[:] = path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(folder + os.sep):
            del sys.modules[name]
"""


def report(command, *args):
    """The exit code and the JSON of a command."""
    result = gradfix(command, "--format", "json", *args)
    assert result.stdout.startswith("{"), result.output
    return result.exit_code, json.loads(result.stdout)


def cases(*groups, **wanted):
    specs = [path for group in groups for path in sorted((TESTS / "cases" / group).glob("*/case.toml"))]
    return [path.parent for path in specs if wanted.items() <= tomllib.loads(path.read_text()).items()]


def gather(root, folders):
    """Make one project of many cases, with `run_all.py` to run them."""
    assert folders
    for case in folders:
        shutil.copytree(case / "input", root / case.name)
    (root / "run_all.py").write_text(RUN_ALL)


def commit(root):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Legacy code"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)


def source_line(root, entry):
    return (root / entry["path"]).read_text().splitlines()[entry["line"] - 1].strip()
