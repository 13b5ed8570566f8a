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


STRICT = """
import json, pickle, warnings
import torch
from torch.autograd import Function
warnings.simplefilter("error")
x = torch.tensor([0.5, -1.0], requires_grad=True)
"""
DAMP = """
class Damp(Function):
    def __init__(self, rate):
        self.rate = rate
    def forward(self, x):
        return x * 1.0
    def backward(self, grad):
        return grad * self.rate
"""


@pytest.mark.torch
def test_stored_instances_share_one_adapter_and_can_be_pickled_and_tested(project):
    project.write(
        "from torch.autograd import Function\ndef is_op(op):\n    return isinstance(op, Function)\n", "kinds.py"
    )
    body = """
from kinds import is_op
ops = pickle.loads(pickle.dumps([Damp(2.0), Shrink(3.0), len]))
for op in ops:
    if isinstance(op, Function):
        op(x).sum().backward()
print(json.dumps([x.grad.tolist(), [is_op(op) for op in ops]]))
"""
    project.write(STRICT + DAMP + DAMP.replace("Damp", "Shrink") + body).fix()
    assert project.run() == [[5.0, 5.0], [True, True, False]]
    assert project.read().count("@staticmethod") == 2 and "lambda" not in project.read()


@pytest.mark.torch
def test_a_class_that_is_both_applied_and_called_makes_no_instance(project):
    body = """
class Flip(Function):
    def forward(self, x):
        return x * 1.0
    def backward(self, grad):
        return -grad
kinds = {"flip": Flip, "tanh": torch.nn.Tanh}
(kinds["flip"]()(x) + Flip.apply(x)).sum().backward()
print(json.dumps(x.grad.tolist()))
"""
    assert project.write(STRICT + body).fix().run() == [-2.0, -2.0]


@pytest.mark.torch
@pytest.mark.parametrize("flags", [(), ("--keep-callable",)])
@pytest.mark.parametrize(
    ("forward", "backward"),
    [
        ("self.y = x.exp(); return self.y", "return grad * self.y"),
        ("y = x.exp(); self.y = y; return y", "return grad * self.y"),
        (
            "self.save_for_backward(x); y = x.exp(); self.y = y; return y",
            "x, = self.saved_tensors; return self.y + 0 * x",
        ),
        ("self.y = x.exp(); self.save_for_backward(x); return self.y", "return self.y + 0 * self.saved_tensors[0]"),
    ],
)
def test_a_result_kept_on_self_is_saved(project, forward, backward, flags):
    body = f"""
class Exp(Function):
    def forward(self, x):
        {forward}
    def backward(self, grad):
        {backward}
Exp()(x).sum().backward()
print(json.dumps(torch.allclose(x.grad, x.exp())))
"""
    assert project.write(STRICT + body.replace("; ", "\n        ")).fix(*flags).run()
    assert "ctx.y" not in project.read()
