"""What the tests share: a checkout to run gradfix in, and a way to run programs on PyTorch."""

import faulthandler
import json
import os
import runpy
import signal
import sys
import tempfile
import textwrap
import traceback
from pathlib import Path

from click.testing import CliRunner

from gradfix.analysis.syntax import Project
from gradfix.cli import main
from gradfix.model import Settings
from gradfix.source.document import decode
from gradfix.source.draft import Draft

TESTS = Path(__file__).parent


def gradfix(*args):
    """Run the command line in this process."""
    return CliRunner().invoke(main, [str(each) for each in args], catch_exceptions=False)


def module_of(source):
    """A module on its own, in an empty project."""
    text, path = textwrap.dedent(source).strip("\n") + "\n", TESTS / "nowhere" / "main.py"
    project = Project(path.parent, [path], Settings())
    project.paths = [path]
    project.update(Draft(path, decode(path, text.encode())))
    return project.module(path)


def snapshot(folder):
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files if ".git" not in path.parts}


class Checkout:
    def __init__(self, root):
        self.root = root

    def write(self, source, name="main.py"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).lstrip("\n").encode())
        return self

    def read(self, name="main.py"):
        return (self.root / name).read_text(encoding="utf-8")

    def module(self, name="main.py"):
        """One file, analysed together with the others."""
        return Project(self.root, self.root.rglob("*.py"), Settings()).module(self.root / name)

    def findings(self, *flags):
        return json.loads(gradfix("check", "--format", "json", *flags).stdout)

    def codes(self, *flags):
        return [each["code"] for each in self.findings(*flags)]

    def fix(self, *flags):
        """Run `apply --write`, and make sure that a second run has nothing to change."""
        result = gradfix("apply", "--write", *flags)
        assert result.exit_code in (0, 1), result.output
        assert gradfix("apply", "--diff", *flags).stdout == ""
        return self

    def run(self, name="main.py"):
        return run_program(self.root / name)


def run_program(script):
    """The JSON on the script's last line. It runs in a fork, so torch is imported once for all tests."""
    import torch  # noqa: F401

    with tempfile.TemporaryFile("w+") as output:
        if (pid := os.fork()) == 0:
            _run_as_child(script, output)
        status = os.waitpid(pid, 0)[1]
        output.seek(0)
        printed = output.read()
    if status:
        raise RuntimeError(f"{script.name} failed:\n{printed}")
    return json.loads(printed.strip().splitlines()[-1])


def _run_as_child(script, output):
    status = 1
    try:
        signal.alarm(120)
        faulthandler.disable()  # some programs are meant to crash
        os.chdir(script.parent)
        sys.stdout = sys.__stdout__ = output
        sys.path[0], sys.argv, sys.dont_write_bytecode = str(script.parent), [script.name], True
        runpy.run_path(str(script), run_name="__main__")
        status = 0
    except BaseException:
        traceback.print_exc(file=output)
    finally:
        output.flush()
        os._exit(status)


def assert_close(got, expected, where="result"):
    """Compare nested JSON values, numbers within a relative 1e-4."""
    if isinstance(expected, dict | list):
        assert type(got) is type(expected) and len(got) == len(expected), f"{where}: {got} != {expected}"
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_close(got[key], expected[key], f"{where}[{key!r}]")
    elif isinstance(expected, float) and isinstance(got, int | float):
        assert abs(got - expected) <= max(1e-4 * abs(expected), 1e-6), f"{where}: {got} != {expected}"
    else:
        assert got == expected, f"{where}: {got} != {expected}"
