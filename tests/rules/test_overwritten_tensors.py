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
IN_A_CONTAINER = """
class Layer(torch.nn.Module):
    def forward(self, t):
        return Square.apply(t)
h = x + 1
y = torch.nn.Sequential(Layer())(h) + h + Layer()(x * 2)
"""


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
        (SAVES, READS, "h = x * 2\ny = Square.apply(h)\nh.detach().clamp_(min=0)", "GF114"),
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
        ("d = x * 1\nctx.save_for_backward(d)\nd.pow_(2)\nreturn d * 1", READS, "y = Square.apply(x)", "GF114"),
        (EDITS, READS, IN_A_CONTAINER, "GF112"),
        (SAVES, READS, "h = x * 2\ny = Square.apply(h)\nh.data.clamp_(min=0)", "GF114"),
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


@pytest.mark.parametrize(
    ("forward", "caller"),
    [
        ("ctx.mark_dirty(x)\nreturn x.pow_(2)", "y = Square.apply(x)"),
        ("ctx.mark_dirty(x)\nif x.dim():\n    return x.pow_(2)\nreturn x * x", "y = Square.apply(x * 2)"),
    ],
)
def test_a_mark_that_raises_and_may_be_needed_is_reported(forward, caller, project):
    found = project.write(program(forward, "return g", caller)).findings(*RULES)
    assert [(each["code"], each["fix"]) for each in found] == [("GF113", "manual")]


@pytest.mark.parametrize("edit", ["getattr(x, 'pow_')(2)", "import numpy\na = x.numpy()\nnumpy.arctan(a, a)"])
def test_an_edit_that_cannot_be_read_keeps_its_mark(edit, project):
    forward = f"{edit}\nctx.mark_dirty(x)\nreturn x"
    assert project.write(program(forward, "return g", "y = Square.apply(x * 2)")).codes(*RULES) == []


def with_buffer(forward, backward, caller):
    return program(forward, backward, f"buffer = torch.tensor(0.0)\n{caller}").replace("ctx, x", "ctx, x, buffer")


@pytest.mark.parametrize(
    ("forward", "backward"),
    [
        ("buffer.add_(1)\nreturn x * x", "return g, None"),
        ("ctx.buffer = buffer\nreturn x * x", "ctx.buffer.add_(g.sum())\nreturn g, None"),
    ],
)
def test_a_buffer_is_there_to_be_updated(forward, backward, project):
    assert project.write(with_buffer(forward, backward, "y = Square.apply(x, buffer) + buffer")).codes(*RULES) == []


@pytest.mark.parametrize(
    ("turn", "codes"),
    [("y = Square.apply(y, buffer)", ["GF114"]), ("y = Square.apply(x, buffer)\n    y.sum().backward()", [])],
)
def test_a_kept_input_that_the_next_turn_refills(turn, codes, project):
    caller = f"y = x\nfor k in range(2):\n    buffer.fill_(k)\n    {turn}"
    source = with_buffer("ctx.k = buffer\nreturn x * buffer", "return g * ctx.k, None", caller)
    assert project.write(source).codes(*RULES) == codes


@pytest.mark.parametrize(
    "caller",
    [
        "for weight in torch.nn.Linear(2, 2).parameters():\n    y = Square.apply(weight)",
        "y = Square.apply(torch.nn.Linear(2, 2).get_parameter('bias'))",
        "y = Square.apply(torch.nn.Parameter(x.data))",
        "shortcut = torch.nn.Sequential()\nh = x + 1\ny = Square.apply(shortcut(h)) + h",
    ],
)
def test_an_edit_of_what_something_else_holds_is_not_moved_to_a_clone(caller, project):
    found = project.write(program(EDITS, READS, caller)).findings(*RULES)
    assert [(each["code"], each["fix"]) for each in found] == [("GF112", "unsafe")]


@pytest.mark.parametrize(
    "caller",
    [
        "real = x.data.clone()\nx.data.sign_()\ny = Square.apply(x)\nx.data.copy_(real)",
        "real = x.data\nx.data = real.sign()\ny = Square.apply(x)\nx.data = real",
        "y = Square.apply(x)\nif x.dim():\n    y.sum().backward()\nx.data.clamp_(-1, 1)\ny = x * 1",
        "before = Square.apply(x).tolist()\nx.data.clamp_(-1, 1)\ny = Square.apply(x)",
        "def slope(y):\n    return torch.autograd.grad(y.sum(), x)[0]\nstep = slope(Square.apply(x))\n"
        "x.data += step\ny = x * 1",
    ],
)
def test_weights_may_be_swapped_and_stepped_through_data(caller, project):
    assert project.write(program(SAVES, READS, caller)).codes(*RULES) == []


@pytest.mark.parametrize(
    ("forward", "backward"),
    [
        ("ctx.slope = SLOPE.copy_(2 * x)", "return g * ctx.slope"),
        ("torch.mul(x, 2, out=SLOPE)\nctx.slope = SLOPE", "return g * ctx.slope"),
        ("global SLOPE\nSLOPE = 2 * x", "return g * SLOPE"),
        ("Square.slope = 2 * x", "return g * Square.slope"),
    ],
)
@pytest.mark.parametrize(
    ("caller", "codes"),
    [
        ("y = Square.apply(Square.apply(x))", ["GF114"]),
        ("y = x\nfor _ in range(2):\n    y = Square.apply(y)", ["GF114"]),
        ("Square.apply(x).sum().backward()\ny = Square.apply(x)", []),
    ],
)
def test_state_that_all_calls_share_is_reported_where_they_overlap(forward, backward, caller, codes, project):
    source = program(f"{forward}\nreturn x * x", backward, f"SLOPE = torch.zeros(2)\n{caller}")
    assert project.write(source).codes(*RULES) == codes


def test_a_cache_that_is_filled_once_may_be_kept(project):
    forward = "if not SLOPE.any():\n    SLOPE.fill_(2)\nctx.slope = SLOPE\nreturn x * x"
    source = program(forward, "return g * ctx.slope", "SLOPE = torch.zeros(2)\ny = Square.apply(Square.apply(x))")
    assert project.write(source).codes(*RULES) == []


def test_a_layer_that_edits_a_saved_activation_through_data_is_reported(project):
    layer = "class Net(torch.nn.Module):\n    def forward(self, h):\n        y = Square.apply(h)\n"
    layer += "        h.data.clamp_(min=0)\n        return y + h\ny = Net()(x * 2)"
    found = project.write(program(SAVES, READS, layer)).findings(*RULES)
    assert [(each["code"], each["fix"]) for each in found] == [("GF114", "unsafe")]


@pytest.mark.parametrize(("targets", "codes"), [("two, x", ["GF114"]), ("x,", [])])
def test_a_second_save_replaces_the_first(targets, codes, project):
    forward, backward = "ctx.save_for_backward(x * 2)\n" + SAVES, READS.replace("x,", targets)
    assert project.write(program(forward, backward, "y = Square.apply(x)")).codes(*RULES) == codes


@pytest.mark.torch
@pytest.mark.parametrize(("flags", "gradient"), [([], [1.0, -4.0]), (["--from-torch", "1.1"], [2.0, -2.0])])
def test_swapped_data_gives_the_gradient_of_the_release_it_was_written_for(flags, gradient, project):
    project.write(program(SAVES, READS, "real = x.data\nx.data = real.sign()\ny = Square.apply(x)\nx.data = real"))
    assert project.fix(*RULES, *flags).run()[2] == gradient
