"""Runs the user's script under the probe, in a child process."""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gradfix.model import GradfixError
from gradfix.runtime.observations import Observations, read_observations

PROBE = Path(__file__).with_name("probe.py")
_STDERR = 2


@dataclass(frozen=True, slots=True)
class Script:
    """What to run and how. `command` is what would follow `python`: a script or `-m module`, then the arguments."""

    command: tuple[str, ...]
    python: str
    steps: int | None = None
    cpu: bool = False

    @classmethod
    def checked(cls, command: tuple[str, ...], python: str | None, steps: int | None, cpu: bool) -> Script:
        if command == ("-m",):
            raise GradfixError("-m needs the name of a module")
        if command[0].startswith("-") and command[0] != "-m":
            raise GradfixError(f"no such option: {command[0]}")
        if command[0] != "-m" and not Path(command[0]).is_file():
            interpreter = Path(command[0]).name.startswith("python")
            hint = "; leave out the interpreter, or give it as --python" if interpreter else ""
            raise GradfixError(f"no such script: {command[0]}{hint}")
        if command[0].endswith(".ipynb"):
            raise GradfixError("a notebook cannot be run; export it with `jupyter nbconvert --to script` first")
        return cls(command, find_python(python), steps, cpu)

    @property
    def path(self) -> Path | None:
        return None if self.command[0] == "-m" else Path(self.command[0]).resolve()


def find_python(wanted: str | None) -> str:
    if wanted is None and importlib.util.find_spec("torch"):
        return sys.executable
    found = shutil.which(os.path.expanduser(wanted)) if wanted else shutil.which("python") or shutil.which("python3")
    if found is None:
        raise GradfixError(
            f"no such interpreter: {wanted}" if wanted else "no `python` on PATH; give one with --python"
        )
    return os.path.abspath(found)  # not resolved: a virtual environment is known by its link


@dataclass(frozen=True, slots=True)
class Sandbox:
    """A stand-in for the project, and the working directory's counterpart."""

    project: Path
    mirror: Path
    cwd: Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that is removed afterwards, also when gradfix is told to terminate."""
    try:
        with (
            _handling(signal.SIGTERM, lambda: sys.exit(128 + signal.SIGTERM)),
            tempfile.TemporaryDirectory(prefix="gradfix-", ignore_cleanup_errors=True) as folder,
        ):
            yield Path(folder).resolve()
    except OSError as error:
        raise GradfixError(str(error)) from error


def run(
    script: Script,
    folder: Path,
    *,
    sandbox: Sandbox | None = None,
    emulate: bool = False,
    graph: bool = False,
    keep_stdout: bool = False,
) -> Observations:
    """Run the script to its end. In a sandbox it is also seeded, and its numbers are recorded in `folder`."""
    options = {"steps": script.steps, "cpu": script.cpu, "emulate": emulate, "graph": graph, "numbers": bool(sandbox)}
    places = [str(sandbox.project), str(sandbox.mirror)] if sandbox else ["", ""]
    try:
        child = subprocess.Popen(
            [script.python, str(PROBE), str(folder), *places, json.dumps(options), *script.command],
            cwd=sandbox.cwd if sandbox else None,
            env=_environment(script, sandbox),
            stdin=subprocess.DEVNULL if sandbox else None,
            stdout=None if keep_stdout else _STDERR,
        )
    except OSError as error:
        raise GradfixError(f"cannot run {script.python}: {error.strerror}") from error
    return read_observations(folder, script.python, _wait(child))


def _environment(script: Script, sandbox: Sandbox | None) -> dict[str, str]:
    # A compiled graph would hide its Functions from the probe.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "TORCHDYNAMO_DISABLE": "1"}
    if script.cpu:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    if sandbox:
        environment.update(PYTHONHASHSEED="0", PWD=str(sandbox.cwd))
    return environment


def _wait(child: subprocess.Popen[bytes]) -> int:
    """The first Ctrl-C asks the probe to report and leave; the second kills it."""
    responses = iter([signal.SIGINT])
    try:
        with _handling(signal.SIGINT, lambda: child.send_signal(next(responses, signal.SIGKILL))):
            return child.wait()
    finally:
        child.kill()
        child.wait()


@contextmanager
def _handling(number: signal.Signals, respond: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(number, lambda *_: respond())
    try:
        yield
    finally:
        signal.signal(number, previous)
