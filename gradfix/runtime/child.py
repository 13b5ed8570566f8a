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
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from gradfix.model import GradfixError
from gradfix.runtime import kernel
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Observations, Record, read_observations
from gradfix.source.roots import marked_root, project_root

LAUNCHER = Path(__file__).parent / "probe" / "launch.py"
STDERR = 2
_SECONDS_TO_REPORT = 10
# Compilers fill these from C or from child processes, whose writes cannot be led into the mirror.
_COMPILER_CACHES = ("CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR", "TORCH_EXTENSIONS_DIR", "TRITON_CACHE_DIR")


@dataclass(frozen=True, slots=True)
class Script:
    """What to run and how. `command` is what would follow `python`: a script or `-m module`, then the arguments.

    `allowed` holds the real paths that it may write although it is contained.
    """

    command: tuple[str, ...]
    python: str
    steps: int | None = None
    cpu: bool = False
    allowed: tuple[Path, ...] = ()

    @classmethod
    def checked(cls, command: tuple[str, ...], options: Mapping[str, Any]) -> Script:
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
        python = find_python(options["python"])
        return cls(command, python, options.get("steps"), options["cpu"], options.get("allow_write", ()))

    @property
    def path(self) -> Path | None:
        return None if self.command[0] == "-m" else Path(self.command[0]).resolve()

    @property
    def is_test_run(self) -> bool:
        """A test may expect an error."""
        return self.command[:2] == ("-m", "pytest")

    @property
    def project(self) -> Path:
        """The project around the working directory, unless that is plainly no project and the script is in one."""
        cwd = Path.cwd()
        if self.path is None or marked_root(cwd):
            return project_root(cwd)
        around_script = project_root(self.path)
        if self.path.is_relative_to(cwd):
            return marked_root(self.path) or project_root(cwd)
        has_code = any(cwd.glob("*.py")) or any(cwd.glob("*/*.py"))
        return project_root(cwd) if has_code and not cwd.is_relative_to(around_script) else around_script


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
class Watching:
    """What the probe does besides watching Functions. `marks` has the statements whose running it notes."""

    emulate: bool = False
    graph: bool = False
    numbers: bool = False
    check: bool = False
    across_releases: bool = False
    disturb: bool = False
    marks: Mapping[str, Sequence[int]] | None = None
    pretend_gpu: bool = False
    rehearsal: Record | None = None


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


def run_in_place(script: Script, watching: Watching, *, keep_stdout: bool) -> Observations:
    with scratch_folder() as folder:
        return _run(script, folder, {**asdict(watching), "mirror": None}, {}, stdout=None if keep_stdout else STDERR)


def run_contained(
    script: Script, mirror: Mirror, watching: Watching, output: int = STDERR, seconds: float | None = None
) -> Observations:
    """Run the script in the mirror, whose folder gets its records. After `seconds` it is interrupted."""
    mirror.own(Path.cwd())
    for path in script.allowed:
        mirror.share(path)
    cwd, temporary = mirror.twin(Path.cwd()), mirror.folder / "tmp"
    temporary.mkdir()
    places = {"project": mirror.project, "top": mirror.top, "scratch": mirror.scratch, "allowed": script.allowed}
    environment = {name: str(mirror.scratch / name) for name in _COMPILER_CACHES}
    environment.update(PYTHONHASHSEED="0", PWD=str(cwd), TMPDIR=str(temporary))
    if watching.rehearsal:
        environment["MPLBACKEND"] = "Agg"  # nobody would close a window
    return _run(
        replace(script, command=tuple(map(mirror.redirected, script.command))),
        mirror.folder,
        {**asdict(watching), "mirror": places},
        environment,
        seconds,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        preexec_fn=kernel.restriction(kernel.strongest_barrier(), [mirror.scratch, *script.allowed]),
    )


def _run(
    script: Script,
    folder: Path,
    options: Record,
    environment: dict[str, str],
    seconds: float | None = None,
    **popen: Any,
) -> Observations:
    options_file = folder / "options.json"
    options_file.write_text(
        json.dumps({**options, "folder": folder, "steps": script.steps, "cpu": script.cpu}, default=str)
    )
    # A compiled graph would hide its Functions from the probe.
    environment = {**os.environ, **environment, "PYTHONDONTWRITEBYTECODE": "1", "TORCHDYNAMO_DISABLE": "1"}
    if script.cpu:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    command = [script.python, str(LAUNCHER), str(options_file), *script.command]
    try:
        child = start_probe(command, environment, **popen)
    except OSError as error:
        raise GradfixError(f"cannot run {script.python}: {error.strerror}") from error
    except subprocess.SubprocessError as error:
        raise GradfixError(
            "the kernel could not be set to contain the script; is an --allow-write read-only?"
        ) from error
    return read_observations(folder, script.python, _wait(child, seconds))


def start_probe(command: list[str], environment: dict[str, str], **popen: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, env=environment, start_new_session=True, **popen)


def _wait(child: subprocess.Popen[bytes], seconds: float | None) -> int:
    """The first Ctrl-C asks the probe to report and leave; the second kills it."""
    responses = iter([signal.SIGINT])
    with (
        child,
        _ending_with_us(child.pid),
        _handling(signal.SIGINT, lambda: child.send_signal(next(responses, signal.SIGKILL))),
    ):
        for patience in (seconds, _SECONDS_TO_REPORT):
            with suppress(subprocess.TimeoutExpired):
                return child.wait(patience)
            child.send_signal(next(responses, signal.SIGKILL))
        return child.wait()


def _ending_with_us(group: int) -> AbstractContextManager[object]:
    """A process that kills the script and its workers when its input closes, which not even SIGKILL can prevent."""
    if os.name != "posix":
        return nullcontext()
    command = ["/bin/sh", "-c", f"read never; kill -s KILL -- -{group}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)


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
