"""Grad mode, and what needs a gradient, against what PyTorch does."""

import textwrap

import pytest
from support import module_of

from gradfix.analysis.gradients import is_tracked, may_be_differentiated, runs_untracked
from gradfix.analysis.syntax import Site

OPENING = """from contextlib import ExitStack
import torch
from torch import nn
w = torch.ones(2, requires_grad=True)
x = torch.ones(2)
"""
SWITCHES = [
    ("probe(w * 2)", False),
    ("with torch.no_grad():\n  probe(w * 2)", True),
    ("with torch.no_grad():\n  with torch.enable_grad():\n    probe(w * 2)", False),
    ("with torch.set_grad_enabled(False):\n  probe(w * 2)", True),
    ("torch.set_grad_enabled(False)\nprobe(w * 2)", True),
    ("torch.set_grad_enabled(False)\ntorch.set_grad_enabled(True)\nprobe(w * 2)", False),
    ("with ExitStack() as stack:\n  stack.enter_context(torch.no_grad())\n  probe(w * 2)", True),
    ("with ExitStack() as stack:\n  stack.enter_context(torch.no_grad())\nprobe(w * 2)", False),
    ("with ExitStack() as stack:\n  if x[0] > 1:\n    stack.enter_context(torch.no_grad())\n  probe(w * 2)", False),
    ("@torch.inference_mode()\ndef f():\n  probe(w * 2)\nf()", True),
    ("def f():\n  probe(w * 2)\nwith torch.no_grad():\n  f()", True),
    ("def f():\n  probe(w * 2)\nwith torch.no_grad():\n  f()\nf()", False),
    ("class F(torch.autograd.Function):\n  @staticmethod\n  def forward(ctx, a):\n    probe(a * 2)\nF.apply(w)", True),
]
TENSORS = [
    ("probe(x * 2)", False),
    ("probe(torch.cat([x, w]))", True),
    ("probe((w * x).detach() + 1)", False),
    ("probe(w > 0)", False),
    ("probe(nn.Linear(2, 2)(x))", True),
    ("probe(nn.ReLU()(x))", False),
    ("x.requires_grad_()\nprobe(x + 1)", True),
    ("x += w\nprobe(x)", True),
    ("with torch.no_grad():\n  y = w * 2\nprobe(y)", False),
    ("def f(a, b):\n  return a * b.data\nprobe(f(x, w))", False),
]


def probed(source):
    module = module_of(OPENING + textwrap.dedent(source))
    return module, module.calls("probe")[0].args[0]


@pytest.mark.parametrize(("source", "is_off"), SWITCHES)
def test_grad_mode(source, is_off):
    assert runs_untracked(*probed(source)) is is_off


@pytest.mark.parametrize(("source", "needs_gradient"), [*TENSORS, ("def f(a):\n  probe(a * x)", None)])
def test_what_needs_a_gradient(source, needs_gradient):
    assert is_tracked(*probed(source)) is needs_gradient


@pytest.mark.torch
@pytest.mark.parametrize(("source", "needs_gradient"), [*TENSORS, *((code, not is_off) for code, is_off in SWITCHES)])
def test_pytorch_agrees(source, needs_gradient):
    import torch

    seen = []
    with torch.enable_grad():
        exec(OPENING + source, {"probe": lambda tensor: seen.append(tensor.requires_grad)})
    assert seen[-1] is needs_gradient


@pytest.mark.parametrize(
    ("use", "is_reached"),
    [("(y * 2).sum().backward()", True), ("print(y.item())", False), ("(y.detach() * w).sum().backward()", False)],
)
def test_whether_a_backward_pass_comes_back(use, is_reached):
    module = module_of(f"{OPENING}y = w.exp()\n{use}")
    assert may_be_differentiated(Site(module, module.calls("exp")[0])) is is_reached
