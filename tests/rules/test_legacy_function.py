"""Both forms of conversion give the numbers that PyTorch 1.1.0 gave for the legacy code."""

import json
import shutil

import pytest
from support import TESTS, assert_close, gradfix

RECORDED = [path.parent / "before" for path in sorted(TESTS.glob("golden/legacy-function/*/expected.json"))]
RECORDED += [path / "input" for path in sorted(TESTS.glob("cases/static/*"))]
FLIP = """
    from torch.autograd import Function

    class Flip(Function):
        def __init__(self, strength):
            self.strength = strength

        def forward(self, x):
            return x * 1.0

        def backward(self, grad):
            return -self.strength * grad
"""


@pytest.mark.torch
@pytest.mark.parametrize("flags", [[], ["--keep-callable"]], ids=["default", "callable"])
@pytest.mark.parametrize("source", RECORDED, ids=lambda source: source.parent.name)
def test_old_numbers(source, flags, project):
    shutil.copytree(source, project.root, dirs_exist_ok=True)
    assert_close(project.fix(*flags).run(), json.loads((source.parent / "expected.json").read_text()))


def test_a_caller_outside_the_given_paths_keeps_the_class_callable(project):
    project.write(FLIP, "flip.py").write("from flip import Flip\ny = Flip(2)(x)\n")
    project.fix("flip.py")
    assert "def __call__" in project.read("flip.py")
    assert "Flip(2)(x)" in project.read()


def test_a_class_outside_the_given_paths_is_reported_at_its_caller(project):
    project.write(FLIP, "flip.py").write("from flip import Flip\ny = Flip(2)(x)\n")
    assert [(each["path"], each["fix"]) for each in project.fix("main.py").findings("main.py")] == [
        ("main.py", "manual")
    ]


def test_a_caller_that_cannot_be_parsed_keeps_the_class_callable(project):
    project.write(FLIP, "flip.py").write("from flip import Flip\ny = Flip(2)(x\n")
    assert "def __call__" in project.fix().read("flip.py")


def test_the_summary_warns_outside_callers(project):
    project.write(FLIP)
    assert "must switch to `Flip.apply(...)`" in gradfix("apply", "--write").stdout


@pytest.mark.parametrize(
    ("use", "caller", "is_callable"),
    [
        (
            "self.strength",
            "class Head(Module):\n    def forward(self, x, weight):\n        return Flip(weight)(x)",
            True,
        ),
        ("self.strength.view(-1)", "def flip(x, weight):\n    return Flip(weight)(x)", True),
        ("self.strength", "def flip(x, strength):\n    return Flip(strength)(x)", False),
    ],
)
def test_an_untraced_argument_that_looks_like_a_tensor_stays_outside_the_graph(use, caller, is_callable, project):
    project.write(FLIP.replace("-self.strength", use), "flip.py")
    project.write(f"from torch.nn import Module\nfrom flip import Flip\n{caller}\n")
    assert ("def __call__" in project.fix().read("flip.py")) is is_callable
