"""GF112, GF113 and GF114. Every Function here computes `x * x`, so plain autograd gives the reference."""

import textwrap

import pytest
from support import assert_close

RULES = ("--select", "GF102,GF103,GF112,GF113,GF114")
PROGRAM = """
import json
import torch

class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
{forward}

    @staticmethod
    def backward(ctx, g):
{backward}

x = torch.tensor([0.5, -2.0], requires_grad=True)
{caller}
y.sum().backward()
print(json.dumps([x.tolist(), y.tolist(), x.grad.tolist()]))
"""
SAVES = "ctx.save_for_backward(x)\nreturn x * x"
READS = "x, = ctx.saved_tensors\nreturn 2 * x * g"
EDITS = "ctx.save_for_backward(x.clone())\nx *= x\nreturn x"
REUSE = "h = x + 1\ny = Square.apply(h) + h"
TWICE = "y = Square.apply(x) * 3\ny.sum().backward(retain_graph=True)"


def program(forward, backward, caller):
    forward, backward = (textwrap.indent(each, " " * 8) for each in (forward, backward))
    return PROGRAM.format(forward=forward, backward=backward, caller=caller)


def reference(project, caller):
    return project.write(program(SAVES, READS, caller.replace("Square.apply", "(lambda t: t.clone() ** 2)"))).run()


@pytest.mark.torch
@pytest.mark.parametrize(
    ("forward", "backward", "caller", "code"),
    [
        (EDITS, READS, "y = Square.apply(x.exp())", "GF112"),
        (EDITS, READS, "y = x.tanh()\nfor _ in range(2):\n    y = Square.apply(y)", "GF112"),
        ("ctx.mark_dirty(x)\n" + SAVES, READS, "y = Square.apply(x)", "GF113"),
        ("ctx.mark_dirty(x)\n" + EDITS + ".clone()", READS, "y = Square.apply(x * 2)", "GF113"),
        (SAVES, READS, "y = x * 2\ny += Square.apply(y)", "GF114"),
        (SAVES, READS, "h = x * 2\ny = Square.apply(h)\nh.relu_()\ny = y * h", "GF114"),
        ("ctx.slope = 2 * x\nreturn x * x", "slope = ctx.slope\nslope *= g\nreturn slope", TWICE, "GF114"),
        (
            "ctx.save_for_backward(2 * x)\nreturn x * x",
            "slope, = ctx.saved_tensors\nreturn slope.mul_(g)",
            TWICE,
            "GF114",
        ),
    ],
)
def test_what_the_source_settles_is_repaired(forward, backward, caller, code, project):
    expected = reference(project, caller)
    assert code in project.write(program(forward, backward, caller)).codes(*RULES)
    assert_close(project.fix(*RULES).run(), expected)
    assert project.codes(*RULES) == []


@pytest.mark.torch
@pytest.mark.parametrize(
    ("forward", "backward", "caller", "code"),
    [
        (EDITS, READS, REUSE, "GF112"),
        (EDITS, READS, "h = x + 1\ny = h + Square.apply(h)", "GF112"),
        (EDITS, READS, "h = x + 1\ny = h.mul(Square.apply(h))", "GF112"),
        (EDITS.replace("x *= x", "x.data.view(-1).pow_(2)"), READS, REUSE, "GF112"),
        ("ctx.save_for_backward(x)\nx *= x\nreturn x.clone()", READS, REUSE, "GF114"),
        ("ctx.x = x\nx.pow_(2)\nreturn x.clone()", "return 2 * ctx.x * g", REUSE, "GF114"),
        (SAVES, "x, = ctx.saved_tensors\nx *= 2 * g\nreturn x", "y = Square.apply(x)", "GF114"),
        (SAVES, "return [x.mul_(2 * g) for x in ctx.saved_tensors][0]", "y = Square.apply(x)", "GF114"),
        ("ctx.x = x\nreturn x * x", "return 2 * ctx.x * g", "h = x * 2\ny = Square.apply(h)\nh += 1", "GF114"),
    ],
)
def test_what_depends_on_intent_waits_for_unsafe_fixes(forward, backward, caller, code, project):
    expected = reference(project, caller)
    source = project.write(program(forward, backward, caller)).read()
    assert project.fix(*RULES).read() == source
    assert project.codes(*RULES) == [code]
    assert_close(project.fix(*RULES, "--unsafe-fixes").run(), expected)


@pytest.mark.torch
def test_a_needless_mark_no_longer_raises_for_a_leaf(project):
    project.write(program("ctx.mark_dirty(x)\nreturn x", "return g * 3", "y = Square.apply(x).relu_() + x"))
    assert project.fix(*RULES).run()[2] == [4.0, 1.0]


@pytest.mark.torch
def test_a_second_derivative_still_passes_through_a_saved_result(project):
    forward = "y = x\nif x.dim():\n    y = x.exp()\nctx.save_for_backward(y)\nreturn y"
    caller = "y, = torch.autograd.grad(Square.apply(x).sum(), x, create_graph=True)"
    expected = project.write(program(forward, "return g * ctx.saved_tensors[0]", caller)).run()
    assert_close(project.fix(*RULES).run(), expected)
