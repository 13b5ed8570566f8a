"""GF102, GF103 and GF114 in callers. The reference is the same program with every result cloned."""

import textwrap

import pytest
from support import assert_close

RULES = ("--select", "GF102,GF103,GF112,GF113,GF114")
PROGRAM = """
import json
from collections import OrderedDict
import torch
import torch.nn.functional as F
from torch import nn

class Op(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
{forward}

    @staticmethod
    def backward(ctx, g):
        return {gradient}

class Layer(nn.Module):
    def forward(self, x):
        return Op.apply(x){copy}

class Shift(nn.Module):
    def forward(self, x):
        x += 1
        return x

def shift(t):
    t += 1

def run(x):
{caller}

x = torch.tensor([[1.0, -2.0], [0.5, -0.25]], requires_grad=True)
y = run(x * 0.5)
(y ** 2).sum().backward()
print(json.dumps([y.tolist(), str(y.dtype), x.grad.tolist()]))
"""
FUNCTIONS = {
    "input": ("return x", "-g"),
    "view": ("return (x * 2).view(2, 2)", "g * 2"),
    "saved": ("y = x.tanh()\nctx.save_for_backward(y)\nreturn y", "g * (1 - ctx.saved_tensors[0] ** 2)"),
    "kept": ("ctx.y = x.tanh()\nreturn ctx.y", "g * (1 - ctx.y ** 2)"),
}
CALLERS = [
    "out = APPLY\nout += x\nreturn out",
    "out = APPLY\nout **= 1 + 1\nreturn out",
    "out = APPLY\nout.add_(1).mul_(2)\nreturn out",
    "out = APPLY\nreturn out.clamp_(min=0)",
    "return APPLY.relu_()",
    "out = APPLY\nout[0] = 0\nreturn out",
    "out = APPLY\nout[:, 0] *= 2\nreturn out",
    "out = APPLY\nshift(out)\nreturn out",
    "out = APPLY.view(-1)\nout -= 1\nreturn out",
    "out = APPLY\nout += torch.ones(2, dtype=torch.float64)\nreturn out",
    "out = APPLY\nfor _ in range(2):\n    out += 1\nreturn out",
    "outs = []\nfor k in range(2):\n    out = APPLY\n    out += k\n    outs.append(out)\nreturn torch.stack(outs)",
    "return F.relu(APPLY, inplace=True)",
    "out = Layer()(x)\nout *= 3\nreturn out",
    "return Shift()(Layer()(x))",
    "return nn.Sequential(Layer(), nn.ReLU(True))(x)",
    "return nn.Sequential(Layer(), nn.Identity(), Shift())(x)",
    "return nn.Sequential(nn.Sequential(nn.Tanh(), Layer()), nn.Sequential(nn.ELU(inplace=True)))(x)",
    "return nn.Sequential(OrderedDict([('a', Layer()), ('b', nn.ReLU(inplace=True))]))(x)",
    "layers = [Layer()]\nlayers.append(nn.ReLU(inplace=True))\nreturn nn.Sequential(*layers)(x)",
    "layers = []\nlayers += [nn.Tanh(), Layer()]\nlayers += [nn.ReLU(True)]\nreturn nn.Sequential(*layers)(x)",
    "net = nn.Sequential()\nnet.add_module('a', Layer())\nnet.add_module('b', nn.ReLU(True))\nreturn net(x)",
    "for layer in nn.ModuleList([Layer(), nn.ReLU(True)]):\n    x = layer(x)\nreturn x",
    "head = nn.Sequential()\nhead.add_module('a', nn.ReLU(True))\nreturn head(APPLY)",
    "act = nn.ReLU()\nact.inplace = True\nreturn act(APPLY)",
    "net = nn.Sequential(Layer(), nn.ReLU())\nfor m in net.modules():\n"
    "    if isinstance(m, nn.ReLU):\n        m.inplace = True\nreturn net(x)",
    "out = nn.Sequential(nn.Tanh(), Layer())(x)\nout += 1\nreturn out",
    "return nn.Sequential(*[Layer() for _ in range(1)], nn.ReLU(True))(x)",
    "layers = [nn.Tanh(), Layer()]\nreturn nn.Sequential(*layers, nn.ReLU(True))(x)",
    "return nn.ModuleList([nn.Tanh(), nn.ReLU(True)])[1](APPLY)",
    "class Net:\n    def encode(self, x):\n        self.code = APPLY\n"
    "    def act(self):\n        return self.code.relu_()\nnet = Net()\nnet.encode(x)\nreturn net.act()",
    "head = nn.Sequential(nn.ReLU(inplace=True), nn.Tanh())\nreturn head(APPLY)",
    "from functools import partial\nAct = partial(nn.ReLU, inplace=True)\nreturn Act()(APPLY)",
    "class Clip(nn.Hardtanh):\n    def __init__(self):\n        super().__init__(0, 1, True)\nreturn Clip()(APPLY)",
    "def residual(layer, x):\n    out = layer(x)\n    out += x\n    return out\nreturn residual(Layer(), x)",
    "def residual(x, kind=Layer):\n    out = kind()(x)\n    out += x\n    return out\nreturn residual(x)",
    "for layer in nn.ModuleList([Layer() for _ in range(2)]):\n    x = layer(x)\n    x += 1\nreturn x",
    "layers = nn.ModuleList()\nlayers.append(Layer())\nout = layers[0](x)\nout += 1\nreturn out",
]
VIEWS = [
    "x.contiguous()",
    "x.float()",
    "x.cpu()",
    "x.to(torch.float32)",
    "x.reshape(2, 2)",
    "x[:]",
    "x.t().t()",
    "torch.squeeze(x)",
    "torch.stack([x, x])[0]",
    "F.linear(x[None], torch.eye(2), torch.zeros(2))",
    "torch.einsum('ab,bc->ac', x, torch.eye(2))",
]
PIECES = [
    ("return sum([p.mul_(2) for p in (x + 1).unbind(0)])", "return (x + 1).sum(0) * 2"),
    ("a, b = (x * 2).chunk(2)\na += 1\nreturn a * b", "a, b = (x * 2).chunk(2)\nreturn (a + 1) * b"),
    (
        "h = x * 2\na, b = h.unbind(1)\na.sigmoid_()\nb *= 2\nreturn a * b",
        "return (x * 2)[:, 0].sigmoid() * x[:, 1] * 4",
    ),
    ("a, b = torch.split(x, 1, dim=1)\nb -= a\nreturn b", "return x[:, 1:] - x[:, :1]"),
    ("a, b = x.split(1)\nreturn F.relu(a, inplace=True) + b", "return x[:1].relu() + x[1:]"),
    ("a = x.chunk(2)[0]\na[0, 0] = 0\nreturn a", "return x[:1] * torch.tensor([0.0, 1.0])"),
    ("parts = x.chunk(2)\na = parts[0]\na *= 2\nreturn a + parts[1]", "return x[:1] * 2 + x[1:]"),
    ("parts = list(x.unbind(0))\nparts[1] += parts[0]\nreturn torch.stack(parts)", "return x.cumsum(0)"),
    ("rows = []\nfor row in x.split(1):\n    row -= 1\n    rows.append(row)\nreturn torch.cat(rows)", "return x - 1"),
]


def program(caller, forward="return x * 1", gradient="g", copy=""):
    caller = textwrap.indent(caller.replace("APPLY", f"Op.apply(x){copy}"), " " * 4)
    return PROGRAM.format(forward=textwrap.indent(forward, " " * 8), gradient=gradient, caller=caller, copy=copy)


def check_repaired(project, *parts):
    expected = project.write(program(*parts, copy=".clone()")).run()
    assert_close(project.write(program(*parts)).fix(*RULES).run(), expected)
    assert project.codes(*RULES) == []


@pytest.mark.torch
@pytest.mark.parametrize("kind", FUNCTIONS)
@pytest.mark.parametrize("caller", CALLERS)
def test_a_caller_may_edit_the_result(caller, kind, project):
    check_repaired(project, caller, *FUNCTIONS[kind])


@pytest.mark.parametrize("caller", CALLERS)
def test_a_fresh_result_may_be_edited_as_it_is(caller, project):
    assert project.write(program(caller)).codes(*RULES) == []


@pytest.mark.torch
@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_cloned_only_if_it_is_edited(view, project):
    assert project.write(program("return APPLY + 1", f"return {view}")).codes(*RULES) == []
    check_repaired(project, "return APPLY.relu_()", f"return {view}", "g.view(2, 2)")


@pytest.mark.torch
def test_a_returned_tuple_of_views_is_cloned_once(project):
    source = program("a, b = APPLY\nb[0] = 0\nreturn a + b", "return (x * 2).chunk(2)", "torch.cat(g) * 2")
    assert project.write(source.replace("ctx, g", "ctx, *g")).fix(*RULES).run()[2] == [[2.0, -4.0], [0.0, 0.0]]
    assert project.read().count(".clone()") == 1


@pytest.mark.torch
def test_the_input_of_a_view_may_be_edited_afterwards(project):
    check_repaired(project, "out = APPLY\nx += 1\nreturn out * x", "return x.view_as(x)", "-g")


@pytest.mark.torch
@pytest.mark.parametrize(("caller", "reference"), PIECES)
def test_a_piece_is_updated_out_of_place(caller, reference, project):
    expected = project.write(program(reference)).run()
    assert_close(project.write(program(caller)).fix(*RULES).run(), expected)


@pytest.mark.parametrize(
    "caller",
    [
        "out = APPLY\nseen = [out]\nout += 1\nreturn seen[0]",
        "out = APPLY\nother = out\nout += 1\nreturn other",
        "out = APPLY\nrow = out[0]\nrow += 1\nreturn out",
        "out = APPLY\nfor row in out:\n    row += 1\nreturn out",
        "a, b = x.chunk(2)\na += 1\nreturn x",
        "def make(t):\n    h = t * 2\n    return h, h.chunk(2)\nwhole, (a, b) = make(x)\na += 1\nreturn whole",
        "for row in x.unbind(0):\n    row *= 2\nreturn x",
        "for row in x:\n    row *= 2\nreturn x",
    ],
)
def test_an_update_that_another_name_must_see_is_reported(caller, project):
    source = project.write(program(caller, *FUNCTIONS["saved"])).read()
    assert project.fix(*RULES).read() == source
    assert project.codes(*RULES) == ["GF103"]


@pytest.mark.torch
@pytest.mark.parametrize(
    "caller",
    [
        "buffer = torch.zeros(2, 2)\nout = Op.apply(buffer)\nout += 1\nreturn x * buffer",
        "buffer = torch.zeros(2, 2)\nout = Op.apply(buffer)\nbuffer += 1\nreturn x * out",
        "net = nn.Module()\nnet.n = torch.zeros(2).data\nout = Op.apply(net.n.data)\nnet.n += 1\nreturn x * out",
        "h = x * 1\nwith torch.no_grad():\n    Op.apply(h).mul_(2)\nreturn h",
        "h = x * 1\nOp.apply(h).data.mul_(2)\nreturn h",
        "buffer = torch.zeros(2, 2)\na, b = buffer.chunk(2)\na += 1\nreturn x * buffer",
        "h = x * 1\nwith torch.no_grad():\n    for row in h.unbind(0):\n        row += 1\nreturn h",
        "h = x * 1\na, b = h.data.chunk(2)\na += 1\nreturn h",
        "h = x * 1\nout = Op.apply(h)\nwith torch.no_grad():\n    h += 1\nreturn x * torch.tensor(out.tolist())",
        "w = torch.ones(2).requires_grad_(False)\nout = Op.apply(w)\nout += 1\nreturn x * w",
        "w = nn.Parameter(torch.ones(2))\nfor gate in w.chunk(2):\n    nn.init.constant_(gate, 3)\nreturn x * w",
        "h = x * 1\nwith torch.set_grad_enabled(False):\n    a, b = h.chunk(2)\n    a += 1\nreturn h",
        "a, b = 'p q'.split(' ')\na += b\nreturn x * len(a)",
    ],
)
def test_a_write_that_works_today_still_reaches_its_tensor(caller, project):
    expected = project.write(program(caller, *FUNCTIONS["input"])).run()
    assert_close(project.fix(*RULES).run(), expected)
    assert project.codes(*RULES) == []


@pytest.mark.torch
@pytest.mark.parametrize(
    ("forward", "is_rewritten"),
    [
        ("out = (x * 2).view(2, 2)\nout -= x - 1\nout /= 2\nreturn out", True),
        ("out = (x * 2).t()\nout.add_(1).mul_(x)\nreturn out", True),
        ("out = (x * 2).t()\nout = out.clamp_(min=0)\nreturn out.view(2, 2)", True),
        ("out = (x * 2).t()\nfor _ in range(2):\n    out *= 2\nreturn out", True),
        ("out = (x * 2).bfloat16().t()\nout += x\nreturn out", True),
        ("out = x.clone().t()\nout.add_(x.double())\nreturn out", True),
        ("out = run.__dict__.setdefault('total', torch.zeros(4)).view(2, 2)\nout += x\nreturn out", False),
        ("out = x * 2\nout += 1\nreturn out.view(2, 2)", False),
        ("base = x * 2\nout = base.view(-1)\nout += 1\nreturn out.view(2, 2) * base", False),
        ("base = x * 2\nout = base.t()\nout += 1\nctx.total = base.sum()\nreturn out", False),
        ("out = (x * 2).t()\nctx.out = out\nout += 1\nreturn out", False),
        ("out = (x * 2).t()\nrow = out[0]\nout += 1\nctx.total = row.sum()\nreturn out", False),
        ("out = (x * 2).t()\nsteps = []\nfor _ in range(2):\n    out += 1\n    steps.append(out)\nreturn out", False),
    ],
)
def test_forward_computes_the_same_without_updating_its_view(forward, is_rewritten, project):
    expected = project.write(program("return APPLY", forward)).run()
    assert ("GF103" in project.codes(*RULES)) == is_rewritten
    assert_close(project.fix(*RULES).run(), expected)


@pytest.mark.torch
def test_a_function_that_is_handed_to_a_helper(project):
    caller = "def residual(layer):\n    out = layer(x)\n    out += x\n    return out\nreturn residual({})"
    expected = project.write(program(caller.format("lambda t: t.tanh().clone()"))).run()
    assert_close(project.write(program(caller.format("Op.apply"), *FUNCTIONS["saved"])).fix(*RULES).run(), expected)


def test_what_another_package_computes_may_need_a_gradient(project):
    caller = "from backbones import features\nout = Op.apply(features(3))\nout += 1\nreturn out"
    assert project.write(program(caller, *FUNCTIONS["saved"])).codes(*RULES) == ["GF103"]


@pytest.mark.parametrize(
    "start",
    [
        "out = x.clone().view(-1)\nctx.state = dict(out=out)",
        "out = x.clone().view(-1)\nctx.state = State(out)",
        "out = x.clone().view(-1)\nLOG.update(out=out)",
        "@cache\ndef total():\n    return torch.zeros(2, 2)\nout = total().view(-1)",
    ],
)
def test_a_view_that_is_held_elsewhere_keeps_its_update(start, project):
    assert project.write(program("return APPLY", f"{start}\nout += 1\nreturn out")).codes(*RULES) == []


@pytest.mark.torch
def test_another_default_dtype_does_not_widen_the_result(project):
    forward = "out = x.float().mul(2).view(2, 2)\nout *= torch.ones(2)\nreturn out"
    project.write(program("torch.set_default_dtype(torch.double)\nreturn APPLY", forward))
    assert project.fix(*RULES).run()[1] == "torch.float32"
    assert "out *=" not in project.read()


@pytest.mark.torch
def test_the_bias_of_a_layer_may_be_none(project):
    source = program("return Op.apply(x, nn.Linear(2, 2, bias=False).bias)[0]", "return x, bias", "g, -b if b else b")
    project.write(source.replace("ctx, x", "ctx, x, bias").replace("ctx, g", "ctx, g, b"))
    expected = project.run()
    assert_close(project.fix(*RULES).run(), expected)


@pytest.mark.parametrize(
    "fill",
    [
        "torch._foreach_copy_([each.view(-1) for each in pieces], sources)",
        "for piece, source in zip(pieces, sources):\n        piece.copy_(source)",
        "for piece in [each.view(-1) for each in pieces]:\n        piece += 1",
        "flat = {'all': [each.view(-1) for each in pieces]}\n    flat['all'][0].zero_()",
        "flat = []\n    for each in pieces:\n        flat.append(each)\n    first = flat[0]\n    first += 1",
        "first = next(iter(pieces))\n    first += 1",
        "for index, piece in enumerate(pieces):\n        piece[0] = index",
    ],
)
def test_a_buffer_that_is_filled_through_its_pieces_is_left_alone(fill, project):
    start = "import torch\ndef pack(sources, size):\n    buffer = torch.empty(size)\n    pieces = buffer.chunk(2)"
    source = project.write(f"{start}\n    {fill}\n    return buffer\n").read()
    assert project.fix(*RULES).read() == source
