"""Times gradfix, TorchFix and pyupgrade, each rewriting fresh copies of TREE. Needs a POSIX system.

The `floor` only loads click and libcst, and parses and walks each file once. `no rules` is gradfix with libcst loaded,
as a change of shape needs it, and nothing selected but the repair of Python 2 syntax.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

# TorchFix pins an old libcst, so each rival gets an environment of its own.
_RIVALS = {"torchfix": "torchfix==0.7.0", "pyupgrade": "pyupgrade==3.22.0"}
_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "gradfix-benchmark")
# What gradfix has to do before any rule can run and make an edit.
_FLOOR = """
import ast, contextlib, gc, os, sys
gc.disable()
import click, libcst
for name in sys.argv[1:]:
    with open(name, "rb") as file, contextlib.suppress(SyntaxError, ValueError):
        list(ast.walk(ast.parse(file.read())))
os._exit(0)
"""
_WITH_LIBCST = "import gc; gc.disable(); import libcst; from gradfix.__main__ import run; run()"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def _installed(name: str) -> str:
    environment = _CACHE / _RIVALS[name]
    if not (environment / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", _RIVALS[name]], check=True)
    return str(environment / "bin" / name)


def _python_files(tree: Path) -> list[str]:
    return sorted(str(path.relative_to(tree)) for path in tree.rglob("*.py"))


def measure(tree: Path, command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        copy = shutil.copytree(tree, Path(scratch, "tree"), symlinks=True)
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=copy, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if process.returncode not in (0, 1) or b"Traceback (most recent" in output.read():
            click.echo(f"warning: {Path(command[0]).name} did not end cleanly, so its time may be too low", err=True)
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


@click.command(help=__doc__)
@click.argument("tree", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=3, show_default=True, help="The median of this many runs is shown.")
@click.option("--skip", multiple=True, type=click.Choice(list(_RIVALS)), help="Leave a tool out.")
@click.option("--jobs", type=int, help="Passed to gradfix.")
def main(tree: Path, runs: int, skip: tuple[str, ...], jobs: int | None) -> None:
    files = _python_files(tree)
    commands: dict[str, Callable[[], list[str]]] = {
        "gradfix": lambda: [sys.executable, "-m", "gradfix", "apply", "--write", *([f"-j{jobs}"] if jobs else [])],
        "torchfix": lambda: [_installed("torchfix"), "--fix", "-j1", "."],
        "pyupgrade": lambda: [_installed("pyupgrade"), *files],
        "no rules": lambda: [sys.executable, "-c", _WITH_LIBCST, "apply", "--write", "--select", "GF301"],
        "floor": lambda: [sys.executable, "-c", _FLOOR, *files],
    }
    tools = {name: command() for name, command in commands.items() if name not in skip}
    # The tools take turns, so that a busy moment on the machine does not fall on one of them alone.
    rounds = [{name: measure(tree, command) for name, command in tools.items()} for _ in range(runs)]
    costs = {name: Cost(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))) for name in tools}
    lines = sum((tree / name).read_bytes().count(b"\n") for name in files)
    click.echo(f"{len(files)} files, {lines} lines; median of {runs}")
    click.echo(f"{'tool':10} {'CPU s':>8} {'wall s':>8} {'peak MB':>8} {'CPU / gradfix':>14} {'wall / gradfix':>15}")
    for name, (cpu, wall, megabytes) in costs.items():
        ratios = f"{cpu / costs['gradfix'].cpu:14.2f} {wall / costs['gradfix'].wall:15.2f}"
        click.echo(f"{name:10} {cpu:8.2f} {wall:8.2f} {megabytes:8.0f} {ratios}")


if __name__ == "__main__":
    main()
