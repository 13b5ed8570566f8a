"""Each row of the rename and argument tables runs on the real libraries."""

import inspect
import itertools
import pkgutil

import pytest
from support import assert_close

from gradfix.codemods.api import scalar_first
from gradfix.codemods.api.deprecated_names import DEPRECATED
from gradfix.codemods.api.losses.signatures import SIGNATURES
from gradfix.codemods.api.private_helpers import REMOVED_HELPERS
from gradfix.codemods.libraries.tables.advice import GONE_FROM_SCIENCE, GONE_FROM_TORCH
from gradfix.codemods.libraries.tables.renamed import (
    DEPRECATED_IN_TORCH,
    MOVED_IN_SCIPY,
    REMOVED_FROM_TORCH,
    REMOVED_FROM_TORCHVISION,
    RENAMED_IN_NUMPY,
)
from gradfix.codemods.python.numpy_calls import REMOVED_CALLS

GONE = REMOVED_FROM_TORCH | RENAMED_IN_NUMPY | MOVED_IN_SCIPY
on_torch = pytest.mark.torch


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def without_torchvision(names):
    return [each for each in names if not each.startswith("torchvision")]


def same_before_and_after(project, source, rules):
    """For code that still runs: the rewrite gives the same numbers, and leaves nothing to report."""
    before = project.write(source).run()
    assert project.codes("--select", rules)
    project.fix("--select", rules)
    assert project.codes("--select", rules) == []
    assert_close(project.run(), before)


@on_torch
@pytest.mark.filterwarnings("ignore")
def test_what_is_called_removed_is_gone_and_what_is_called_deprecated_is_there():
    removed = without_torchvision([*GONE, *GONE_FROM_TORCH, *GONE_FROM_SCIENCE, *REMOVED_HELPERS, *REMOVED_CALLS])
    assert [each for each in removed if exists(each)] == []
    assert [each for each in without_torchvision([*DEPRECATED_IN_TORCH, *DEPRECATED]) if not exists(each)] == []


@on_torch
@pytest.mark.parametrize(
    "use", ["from {owner} import {name}\n    return {name}", "import {owner}\n    return {owner}.{name}"]
)
def test_every_replacement_can_be_reached(project, use):
    rows = [each.rpartition(".") for each in GONE | DEPRECATED_IN_TORCH]
    functions = [
        f"def row{i}():\n    {use.format(owner=owner, name=name)}\n" for i, (owner, _, name) in enumerate(rows)
    ]
    calls = ", ".join(f"row{i}()" for i in range(len(rows)))
    project.write("".join(functions) + f"print(len([{calls}]))\n").fix()
    assert project.codes() == []
    assert project.run() == len(rows)


@on_torch
def test_renamed_functions_give_the_same_numbers(project):
    initializers = [each for each in DEPRECATED_IN_TORCH if ".init." in each]
    special = {"constant": "torch.empty(3, 3), 2", "sparse": "torch.empty(3, 3), 0.5", "dirac": "torch.empty(2, 2, 3)"}
    calls = [f"{each}({special.get(each.rpartition('.')[2], 'torch.empty(3, 3)')})" for each in initializers]
    calls += [
        f"functorch.{name}(torch.sin)(x[0, 0, 0])" for name in ("vmap", "jacrev", "jacfwd", "hessian", "functionalize")
    ]
    source = f"""
        import json, functorch, torch
        import torch.nn.functional as F
        torch.manual_seed(0)
        x = torch.rand(1, 2, 3, 3)
        p = torch.ones(3, requires_grad=True)
        p.sum().backward()
        found = [
            {", ".join(calls)},
            functorch.grad(torch.sum)(x), functorch.grad_and_value(torch.sum)(x)[1],
            functorch.vjp(torch.sin, x)[1](x)[0], functorch.jvp(torch.sin, (x,), (x,))[1],
            torch.nn.utils.clip_grad_norm([p], 1), p.grad,
            torch.nn.NLLLoss2d(None, False)(x, torch.zeros(1, 3, 3).long()),
            F.upsample(x, None, 2, "bilinear"), F.upsample_nearest(x, 5), F.upsample_bilinear(x, scale_factor=2),
        ]
        print(json.dumps([each.tolist() for each in found]))
    """
    same_before_and_after(project, source, "GF232,GF234,GF236")


@on_torch
def test_loss_signatures_are_pytorchs():
    for name, parameters in SIGNATURES.items():
        assert (
            list(inspect.signature(pkgutil.resolve_name(DEPRECATED_IN_TORCH.get(name, name))).parameters)
            == parameters.split()
        ), name


@on_torch
def test_every_mix_of_loss_flags_keeps_its_reduction(project):
    flags = ["True", "False", "None", "yes", "no", "unset", "not no", "hidden('None')", "hidden('False')"]
    calls = [
        form.format(*pair)
        for pair in itertools.product(flags, repeat=2)
        for form in ("nn.NLLLoss(None, {}, 1, {})", "nn.MSELoss(size_average={}, reduce={})")
    ]
    source = f"""
        import json
        from torch import nn
        yes, no, unset, hidden = True, False, None, eval
        losses = [{", ".join(calls)}]
        print(json.dumps([[each.reduction, getattr(each, "ignore_index", None)] for each in losses]))
    """
    same_before_and_after(project, source, "GF232")


@on_torch
def test_loss_subclasses_see_their_old_flags(project):
    project.write("""
        import json
        from torch.nn.modules.loss import _assert_no_grad, _Loss, _WeightedLoss
        import torch

        class Both(_Loss):
            def __init__(self, size_average=True, reduce=True):
                super(Both, self).__init__(size_average, reduce)

            def flags(self):
                return [self.size_average, self.reduce]

        class Weighted(_WeightedLoss):
            def flags(self):
                _assert_no_grad(self.weight)
                return [self.size_average, not self.size_average]

        one = torch.ones(1)
        losses = [Both(), Both(False), Both(False, False), Both(reduce=False), Weighted(one), Weighted(one, False)]
        print(json.dumps([each.flags() for each in losses]))
    """)
    expected = [[True, True], [False, True], [False, False], [True, False], [True, False], [False, True]]
    assert project.fix().run() == expected


def scalar_first_call(name, roles, is_method):
    shapes = {"addmv": ("v", "m", "v"), "addr": ("m", "v", "v"), "addbmm": ("m", "b", "b"), "baddbmm": ("b", "b", "b")}
    shapes["sspaddmm"] = ("m.to_sparse()", "m.to_sparse()", "m")
    tensors = (f"({each} * {i + 1})" for i, each in enumerate(shapes.get(name.rstrip("_"), "mmm")))
    owner = next(tensors) if is_method else "torch"
    scalars = {"alpha": "-2", "beta": "3", "value": "0.5"}
    return f"{owner}.{name}({', '.join(scalars.get(role) or next(tensors) for role in roles.split())})"


@on_torch
def test_every_scalar_first_overload_keeps_its_numbers(project):
    calls = [
        scalar_first_call(name, roles, table is scalar_first.METHODS)
        for table in (scalar_first.FUNCTIONS, scalar_first.METHODS)
        for name, overloads in table.items()
        for roles in overloads
    ]
    source = f"""
        import json, torch
        torch.manual_seed(0)
        v, m, b = torch.rand(2), torch.rand(2, 2), torch.rand(3, 2, 2)
        print(json.dumps([each.to_dense().tolist() for each in [{", ".join(calls)}]]))
    """
    assert len(project.write(source).codes("--select", "GF237")) == len(calls)
    same_before_and_after(project, source, "GF237")


@on_torch
def test_range_keeps_its_values_and_type(project):
    source = """
        import json, torch
        n, half = len("four"), eval("2.5")
        torch.set_default_dtype(torch.float64)
        found = [
            torch.range(1, 4), torch.range(0, n - 1), torch.range(n, 9, 2), torch.range(n, 0, -1), torch.range(0, half),
            torch.range(0, half - 1), torch.range(0, -half, -1), torch.range(0, 1, 0.3), torch.range(0, 0.3, 0.1),
            torch.range(0, 1, 0.1), torch.range(start=1, end=n, dtype=torch.int32), torch.range(0, n).long(),
        ]
        print(json.dumps([[str(each.dtype), each.tolist()] for each in found]))
    """
    same_before_and_after(project, source, "GF238")


@on_torch
def test_amp_and_checkpoint_keep_their_settings(project):
    source = """
        import json, torch
        from torch.cuda.amp import GradScaler, autocast, custom_bwd, custom_fwd
        from torch.utils.checkpoint import checkpoint

        class Double(torch.autograd.Function):
            @staticmethod
            @custom_fwd(cast_inputs=torch.float32)
            def forward(ctx, x):
                return 2 * x

            @staticmethod
            @custom_bwd
            def backward(ctx, grad):
                return 2 * grad

        x = torch.ones(1, requires_grad=True)
        checkpoint(Double.apply, x).backward()
        torch.set_autocast_dtype("cuda", torch.bfloat16)
        scaler, region = GradScaler(8.0), autocast()
        print(json.dumps([x.grad.item(), scaler._device, isinstance(scaler, GradScaler), str(region.fast_dtype)]))
    """
    same_before_and_after(project, source, "GF239,GF241")


@on_torch
def test_private_parts_of_pytorch_work_again(project):
    project.write("""
        import json, torch
        from torch.autograd.gradcheck import zero_gradients
        from torch.nn.modules.conv import _ConvNd

        class Pointwise(_ConvNd):
            def __init__(self):
                _ConvNd.__init__(self, 2, 3, (1,), (1,), (0,), (1,), False, (0,), groups=1, bias=True)

        layer = Pointwise()
        layer.bias.sum().backward()
        zero_gradients(layer.parameters())
        print(json.dumps([layer.padding_mode, layer.bias.grad.tolist()]))
    """)
    assert project.fix().run() == ["zeros", [0.0, 0.0, 0.0]]


@on_torch
def test_numpy_calls_give_their_old_results(project):
    project.write("""
        import json
        import numpy as np
        np.set_printoptions(threshold=np.nan)
        a = np.array([[3, 1], [2, 4]], dtype=np.int)
        pixels = np.fromstring(b"ab", np.uint8)
        pixels[0] = 0
        found = [np.asfarray(a), np.msort(a), np.in1d(a, [1, 2]), pixels]
        print(json.dumps([[each.tolist() for each in found], str(found[0].dtype), np.asscalar(a[:1, :1] + 1)]))
    """)
    arrays = [[[3, 1], [2, 4]], [[2, 1], [3, 4]], [False, True, True, False], [0, 98]]
    assert project.fix().run() == [arrays, "float64", 4]


@on_torch
def test_old_sampling_and_splitting_calls_run(project):
    project.write("""
        import json, torch
        from numpy import *
        chosen = torch.tensor([[0.0, 1.0]]).multinomial()
        noise = torch.normal(means=torch.ones(1), std=0.0)
        halves = torch.split(torch.ones(4), split_size=2)
        print(json.dumps([chosen.tolist(), noise.tolist(), len(halves), product([2, 3]).item(), 1 / Inf]))
    """)
    assert project.fix().run() == [[[1]], [1.0], 2, 6, 0.0]


@pytest.mark.parametrize(("old", "new"), REMOVED_FROM_TORCHVISION.items())
def test_torchvision_names_as_text(project, old, new):
    assert new in project.write(f"import torch, torchvision\nvalue = {old}\n").fix().read()
