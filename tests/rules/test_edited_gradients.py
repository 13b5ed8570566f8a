"""GF105. The reference is the same `backward`, handed private copies of its gradients."""

import textwrap

import pytest
from support import assert_close

PROGRAM = """
import json
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

act = nn.ReLU(True)

def halve(t, inplace=True):
    if not inplace:
        t = t.clone()
    return t.mul_(0.5)

def flat(t):
    return t.view(-1)

def halve_all(*tensors):
    for t in tensors:
        t /= 2

def clip_kept(context):
    context.kept.clamp_(-1, 1)

def clip_twice(context, again=True):
    clip_kept(context)
    if again:
        clip_twice(context, False)

def clip_a_copy(context):
    context.kept = context.kept.clone()
    context.kept.clamp_(-1, 1)

class Clipper:
    def clip(self, t):
        t.clamp_(-1, 1)

class Op(torch.autograd.Function):
    @staticmethod
    def scale(t):
        t *= 3

    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x, x > 0, torch.tensor([0]))
        ctx.flag = True
        ctx.hook = halve
        ctx.act = act
        ctx.clipper = Clipper()
        return x * 1.0

    @staticmethod
    def backward(ctx, {parameter}):
        x, mask, index = ctx.saved_tensors
{body}

x = torch.tensor([[1.0, -2.0], [3.0, -4.0]], requires_grad=True)
((Op.apply(x) + x) ** 2).sum().backward()
print(json.dumps(x.grad.tolist()))
"""

EDITS = [
    "ctx.kept = g\nclip_twice(ctx)\nreturn ctx.kept",
    "ctx.kept = g\nclip_kept(ctx)\nreturn ctx.kept",
    "g.data = g.data * 2\nreturn g",
    "g.data *= 2\nreturn g",
    "g.detach().mul_(2)\nreturn g",
    "h = g.float().to(x.device).type_as(x)\nh[mask] = 0\nreturn h",
    "h = g.new(g)\nh.zero_()\nreturn h",
    "g[mask] *= 2\nreturn g",
    "g.T[0] = 0\nreturn g",
    "for row in g:\n    row *= 2\nreturn g",
    "for i in range(2):\n    g[i].mul_(i)\nreturn g",
    "for i, row in enumerate(g.unbind(0)):\n    row.mul_(i)\nreturn g",
    "for t, k in zip([g], [2]):\n    t *= k\nreturn g",
    "[t.mul_(2) for t in (g,)]\nreturn g",
    "a, b = g.chunk(2)\nb.neg_()\nreturn g",
    "a, b = torch.split(g, 1)\nb.neg_()\nreturn torch.cat([a, b])",
    "parts = []\nparts.append(g)\nparts[0].mul_(2)\nreturn parts[0]",
    "d = {'g': g}\nd['g'] *= 2\nreturn d['g']",
    "ctx.g = g\nctx.g.mul_(2)\nreturn ctx.g",
    "h = g\nif ctx.flag:\n    g.mul_(2)\nreturn h",
    "h = g if ctx.flag else g * 2\nh += 1\nreturn h",
    "if not ctx.flag:\n    g = g.clone()\ng += 1\nreturn g",
    "if not ctx.flag:\n    return g\nelif x.dim():\n    g += 1\nreturn g",
    "if not ctx.flag:\n    g -= 1\nelse:\n    g += 1\nreturn g",
    "with torch.no_grad():\n    g += 1\nreturn g",
    "def double():\n    g.mul_(2)\ndouble()\nreturn g",
    "double = lambda t: t.mul_(2)\ndouble(g)\nreturn g",
    "return halve(g)",
    "return ctx.hook(g)",
    "return halve(t=g, inplace=ctx.flag)",
    "flat(g)[0] = 0\nreturn g",
    "halve_all(x * 1, g)\nreturn g",
    "Op.scale(g)\nreturn g",
    "return act(g)",
    "return nn.Hardtanh(-1, 1, inplace=True)(g)",
    "return F.leaky_relu(g, 0.1, True)",
    "return torch.relu_(g)",
    "torch._foreach_mul_([g], 2)\nreturn g",
    "nn.init.constant_(g, 1.0)\nreturn g",
    "return torch.clamp(g, -1, 1, out=g.data)",
    "a = np.asarray(g)\nnp.clip(a, -1, 1, out=a)\nreturn g",
    "a = g.numpy()\nnp.multiply(a, 2, a)\nreturn torch.from_numpy(a)",
    "g.numpy().fill(1)\nreturn g",
    "np.fill_diagonal(g.numpy(), 0)\nreturn g",
    "torch.Tensor.mul_(g, 2)\nreturn g",
    "nn.init.constant_(tensor=g, val=1.0)\nreturn g",
    "return F.hardtanh(g, inplace=ctx.flag)",
    "return ctx.act(g)",
    "ctx.clipper.clip(g)\nreturn g",
    "return {'halve': halve, 'flat': flat}['halve'](g)",
    "from functools import partial\nshrink = partial(halve, inplace=True)\nreturn shrink(g)",
    "import operator\nreturn operator.imul(g, 2)",
    "update = g.mul_ if ctx.flag else g.div_\nupdate(2)\nreturn g",
    "h = F.dropout(g, 0.5, training=False)\nh *= 2\nreturn h",
]
PACKED_EDITS = [
    "g[0].mul_(2)\nreturn g[0]",
    "first, = g\nfirst *= 2\nreturn first",
    "for each in g:\n    each.mul_(2)\nreturn g",
    "halve_all(*g)\nreturn g",
    "return tuple(map(lambda t: t.mul_(2), g))",
    "g = list(g)\ng[0] *= 2\nreturn tuple(g)",
]
READS = [
    "ctx.kept = g\nclip_a_copy(ctx)\nreturn ctx.kept",
    "ctx.kept = g\nctx.kept = g * 2\nclip_kept(ctx)\nreturn ctx.kept",
    "h = g[index]\nh.zero_()\nreturn g",
    "h = g[mask]\nh *= 2\nreturn g",
    "h = g[[0, 1]]\nh *= 2\nreturn h",
    "h = torch.zeros_like(g)\nh[mask] = g[mask]\nh += g\nreturn h",
    "h = g.new(g.size()).zero_()\nh[:] = g\nh *= 2\nreturn h",
    "h = torch.empty_like(g)\ntorch.mul(g, 2, out=h)\nreturn h",
    "h = g.to(x.dtype, copy=True)\nh *= 2\nreturn h",
    "n = g.shape[0]\nn += 1\nreturn g * n",
    "n = g.size(0)\nn *= 2\nreturn g * n",
    "v = g[0, 0].item()\nv += 1\nreturn g * v",
    "a = g.numpy().copy()\na *= 2\nreturn torch.from_numpy(a)",
    "a = g.numpy().flatten()\na *= 2\nreturn g",
    "a = g.numpy().astype('float32')\na *= 2\nreturn g",
    "if g is not None:\n    g = g.clone()\nif g is not None:\n    g *= 2\nreturn g",
    "if ctx.flag:\n    g = g.clone()\nif ctx.flag:\n    g *= 2\nreturn g",
    "return halve(g, inplace=False)",
    "return F.relu(g, inplace=False)",
    "g.view(-1).unsqueeze_(0)\nreturn g",
    "g.detach().requires_grad_()\nreturn g",
    "out = [g]\nout += [None]\nout[0] = g * 2\nreturn out[0]",
    "out = [g]\nout[0] = out[0].clone()\nout[0] *= 2\nreturn out[0]",
    "out = (g,)\nout += (None,)\nreturn out",
    "a, b = g, g * 2\nb += 1\nreturn a + b",
    "total = 0\nfor row in g:\n    total += row\nreturn g + total",
    "for _ in range(2):\n    g = g * 2\ng += 1\nreturn g",
    "values, _ = g.sort()\nvalues += 1\nreturn values",
]


def program(body, parameter="g"):
    return PROGRAM.format(parameter=parameter, body=textwrap.indent(body, " " * 8))


def check(project, body, parameter, private_copy):
    expected = project.write(program(f"{private_copy}\n{body}", parameter)).run()
    assert project.write(program(body, parameter)).codes("--select", "GF105") == ["GF105"]
    assert_close(project.fix("--select", "GF105").run(), expected)


@pytest.mark.torch
@pytest.mark.parametrize("body", EDITS)
def test_the_residual_branch_keeps_its_gradient(body, project):
    check(project, body, "g", "g = g.clone()")


@pytest.mark.torch
@pytest.mark.parametrize("body", PACKED_EDITS)
def test_gradients_that_arrive_in_a_tuple(body, project):
    check(project, body, "*g", "g = (g[0].clone(),)")


@pytest.mark.parametrize("body", READS)
def test_an_edit_of_something_else_is_no_finding(body, project):
    assert project.write(program(body)).codes("--select", "GF10,GF11") == []


@pytest.mark.parametrize("body", ["a = g\nb = g\nb *= 2\nreturn a, b", "return g, g.neg_()"])
def test_an_edit_that_may_be_meant_for_one_of_two_gradients_is_reported(body, project):
    assert [each["fix"] for each in project.write(program(body)).findings("--select", "GF105")] == ["manual"]


@pytest.mark.parametrize("body", ["g *= 2\nreturn g, g", "a = g\na *= 2\nb = a\nreturn a, b"])
def test_an_edit_that_is_meant_for_both_gradients_is_fixed(body, project):
    assert [each["fix"] for each in project.write(program(body)).findings("--select", "GF105")] == ["safe"]


@pytest.mark.torch
def test_a_backward_that_comes_from_a_mixin(project):
    def mixed_in(body):
        source = program(body).replace("class Op(torch.autograd.Function):", "class Mixin:")
        return source.replace("\nx = torch", "\nclass Op(Mixin, torch.autograd.Function):\n    pass\n\nx = torch")

    expected = project.write(mixed_in("return g * 2")).run()
    assert_close(project.write(mixed_in("return g.mul_(2)")).fix("--select", "GF105").run(), expected)
