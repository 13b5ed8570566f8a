"""Times `apply --write` on an input and on ten times that input. Needs a POSIX system."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from compare import measure

_FUNCTION = """\
from torch.autograd import Function


class Scale{number}(Function):
    def __init__(self, factor):
        self.factor = factor

    def forward(self, x):
        return x * self.factor

    def backward(self, grad):
        grad *= self.factor
        return grad
"""
_CALLER = """\
from torch import nn

from ops.scale{number} import Scale{number}
from ops.scale{other} import Scale{other}


class Net{number}(nn.Module):
    def forward(self, x):
        return Scale{number}(2.0)(x) + Scale{other}(0.5)(x)
"""
_FUNCTIONS = 100
# What opens a long function, and the lines that it repeats.
_LONG_FUNCTIONS = {
    "a Function's forward": (
        "class Long(torch.autograd.Function):\n    @staticmethod\n    def forward(ctx, x):\n",
        ["x = x.view(-1)", "y = x * 2", "y += 1"],
    ),
    "a layer's forward": (
        "class Long(torch.nn.Module):\n    def forward(self, x):\n",
        ["x = x.view(-1)", "y = x * 2", "y += 1"],
    ),
    "a training step with a fix on each line": (
        "class Long:\n    def train(self, x):\n",
        ["y = torch.autograd.Variable(x * 2)", "print(y.sum().data[0])", "x = (1 - (y > 0)).float()"],
    ),
    "a chain of updated views that `forward` returns": (
        "class Long(torch.autograd.Function):\n    @staticmethod\n    def forward(ctx, x):\n        y = x * 2\n",
        ["y = y.view(-1)", "y += 1"],
    ),
    "a variable with a fix under each `if`": (
        "class Long:\n    def train(self, y):\n",
        ["if self.next():", "    y = torch.autograd.Variable(y * 2)", "print(y.sum().data[0])"],
    ),
}
_LINES = 300


def _one_project(folder: Path, times: int) -> None:
    """A project of Functions that are each called from two other files."""
    count = _FUNCTIONS * times
    for name in (".git", "ops", "nets"):
        (folder / name).mkdir()
    for number in range(count):
        (folder / "ops" / f"scale{number}.py").write_text(_FUNCTION.format(number=number))
        (folder / "nets" / f"net{number}.py").write_text(_CALLER.format(number=number, other=(number + 1) % count))


def _long_function(opening: str, lines: list[str], folder: Path, times: int) -> None:
    body = [*lines * (_LINES * times // len(lines)), "return y"]
    (folder / "long.py").write_text(f"import torch\n{opening}" + "".join(f"        {line}\n" for line in body))


def _copies(tree: Path, folder: Path, times: int) -> None:
    for number in range(times):
        shutil.copytree(tree, folder / f"copy{number}", symlinks=True)


def _seconds(build: Callable[[Path, int], None], times: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch), times)
        return measure(Path(scratch), [sys.executable, "-m", "gradfix", "apply", "--write", "-j1"]).cpu


@click.command(help=__doc__)
@click.argument("trees", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(trees: tuple[Path, ...]) -> None:
    inputs: dict[str, Callable[[Path, int], None]] = {f"one project of {_FUNCTIONS} Functions": _one_project}
    inputs |= {f"{name}, {_LINES} lines": partial(_long_function, *form) for name, form in _LONG_FUNCTIONS.items()}
    inputs |= {f"copies of {tree.name}": partial(_copies, tree) for tree in trees}
    for name, build in inputs.items():
        once, tenfold = _seconds(build, 1), _seconds(build, 10)
        click.echo(f"{name}: {once:.2f} CPU s, ten times that {tenfold:.2f} CPU s, ratio {tenfold / once:.1f}")


if __name__ == "__main__":
    main()
