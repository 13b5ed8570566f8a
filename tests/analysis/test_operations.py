"""Every row of the table of operations holds on real PyTorch."""

import warnings

import pytest

from gradfix.analysis.torch_ops import KEEP_THEIR_RESULT, OPERATIONS

pytestmark = pytest.mark.torch

# The operand's shape, if it is not (2, 2), and the arguments after it. `x` is the operand, `m` a matrix like it,
# `i` a vector of indexes and `t(*sizes)` a new tensor.
CALLS = {
    "flip": "[0]", "roll": "1", "masked_fill": "m > 0.5, 1", "masked_scatter": "m > 0.5, m", "index_fill": "0, i, 1",
    "index_add index_copy": "0, i, m", "index_put": "(i,), m", "scatter scatter_add": "0, i.expand(2, 2), m",
    "threshold": "0.5, 0", "renorm": "2, 0, 1", "lerp": "m, 0.5", "softmax log_softmax softmin cumsum cumprod": "0",
    "prelu": "t(1)", "batch_norm": "None, None, training=True", "layer_norm": "[2]", "group_norm": "1",
    "index_select": "0, i", "gather": "0, i[None]", "pad": "[1, 1]", "grid_sample": "t(1, 3, 3, 2)",
    "interpolate upsample upsample_nearest upsample_bilinear pixel_shuffle": "2",
    "avg_pool1d avg_pool2d avg_pool3d max_pool1d max_pool2d max_pool3d": "2",
    "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool2d": "1",
    "add sub subtract mul multiply pow fmod remainder floor_divide maximum minimum clamp clip clamp_min clamp_max": "m",
    "div divide true_divide atan2 hypot copysign linear dist mm matmul inner tensordot copy equal allclose": "m",
    "eq ne lt le gt ge isclose logical_and logical_or logical_xor type_as": "m",
    "bitwise_and bitwise_or bitwise_xor": "i.int()", "alpha_dropout": "0.5, True",
    "addcmul addcdiv addmm": "m, m", "logsumexp": "0", "repeat": "2, 1, 1",
    "dot mv ger outer": "t(2)", "addmv": "m, t(2)", "masked_select": "m > 0.5",
    "addbmm baddbmm": "t(1, 2, 2), t(1, 2, 2)",
    "addr": "t(2), t(2)", "bmm": "t(1, 2, 2)", "conv1d conv_transpose1d": "t(2, 2, 1)",
    "conv2d conv_transpose2d": "t(4, 4, 1, 1)", "conv3d conv_transpose3d": "t(2, 2, 1, 1, 1)",
    "bilinear": "m, t(1, 2, 2)", "repeat_interleave full_like fill": "2", "new new_zeros new_ones new_empty": "3",
    "new_full": "[3], 1", "new_tensor": "[1, 2, 3]", "to": "torch.float32", "type": "torch.FloatTensor",
    "sum_to_size expand broadcast_to": "[2, 2]", "transpose permute movedim moveaxis swapaxes swapdims select": "1, 0",
    "narrow unfold": "0, 1, 1", "view reshape": "4", "as_strided": "[2], [1]", "view_as reshape_as": "t(4)",
    "expand_as": "t(3, 2, 2)", "unflatten": "0, [1, 2]", "unsqueeze cummax cummin": "0",
    "chunk unsafe_chunk tensor_split hsplit vsplit dsplit": "2", "split unsafe_split topk kthvalue": "1",
    "split_with_sizes": "[1, 1]",
}  # fmt: skip
SHAPES = {
    "dot ger outer addmv meshgrid": (2,), "item": (1,), "bmm baddbmm instance_norm conv1d conv_transpose1d": (1, 2, 2),
    "dsplit": (2, 2, 2), "avg_pool3d max_pool3d adaptive_avg_pool3d conv3d conv_transpose3d": (1, 2, 2, 2, 2),
    "interpolate upsample upsample_nearest upsample_bilinear pixel_shuffle grid_sample": (1, 4, 2, 2),
    "dropout2d dropout3d": (1, 4, 2, 2),
    "avg_pool2d max_pool2d adaptive_avg_pool2d adaptive_max_pool2d conv2d conv_transpose2d": (1, 4, 2, 2),
}  # fmt: skip
WHOLE_CALLS = {"cat": "torch.cat([x, m])", "stack": "torch.stack([x, m])", "einsum": "torch.einsum('ij,jk', x, m)"}
INTEGER_ONLY = {"bitwise_not", "bitwise_and", "bitwise_or", "bitwise_xor"}
COMPLEX_ONLY = {"view_as_real", "imag"}
NEED_A_GPU = {"cuda", "pin_memory"}


def lookup(table, name, default):
    return next((value for names, value in table.items() if name in names.split()), default)


def run(name, dtype, needs_gradient=False, suffix=""):
    """The operand and the result."""
    import torch

    torch.manual_seed(0)
    x = (torch.rand(lookup(SHAPES, name, (2, 2))) * 0.8 + 0.1).to(dtype).requires_grad_(needs_gradient).clone()
    scope = {"torch": torch, "x": x, "m": torch.rand(2, 2) + 0.1, "i": torch.tensor([1, 0]), "t": torch.rand}
    arguments = lookup(CALLS, name, "")
    if not hasattr(torch.Tensor, name + suffix):
        home = "torch.nn.functional" if hasattr(torch.nn.functional, name) else "torch"
        code = WHOLE_CALLS.get(name, f"{home}.{name}(x, {arguments})")
    else:
        code = f"x.{name}{suffix}({arguments})" if callable(getattr(torch.Tensor, name + suffix)) else f"x.{name}"
    with warnings.catch_warnings(action="ignore"):
        return x, eval(code, scope)


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - NEED_A_GPU))
def test_row(name):
    import torch

    facts = OPERATIONS[name]
    dtype = torch.int32 if name in INTEGER_ONLY else torch.complex64 if name in COMPLEX_ONLY else torch.float32
    suffix = "_" if facts.memory == "edit" else ""
    x, result = run(name, dtype, dtype is not torch.int32 and facts.memory != "array", suffix)

    assert isinstance(result, tuple) == (facts.memory in ("pieces", "several")) or facts.memory == "query"
    if facts.memory in ("query", "read"):
        assert not isinstance(result, torch.Tensor)
        return
    result = result[0] if isinstance(result, tuple) else torch.from_numpy(result) if name == "numpy" else result
    assert result.requires_grad == facts.is_differentiable

    shares = 0 <= result.data_ptr() - x.data_ptr() < x.nbytes
    if facts.memory == "conversion":
        assert shares == (result.dtype == x.dtype)
    elif facts.memory not in ("hidden", "several"):
        assert shares == (facts.memory != "new")

    expected = {"same": dtype, "floating": dtype, "promoted": dtype, "bool": torch.bool, "index": torch.int64}
    assert result.dtype == expected.get(facts.element, result.dtype)
    if facts.element == "cast":
        assert result.dtype == run(name, torch.float64)[1].dtype
    if facts.element in ("floating", "promoted") and facts.has_twin and name != "addcdiv" and name not in INTEGER_ONLY:
        assert run(name, torch.int64)[1].is_floating_point()

    if facts.shape in ("same", "broadcast"):
        assert result.shape == x.shape
    elif facts.shape in ("rank", "reduced"):
        assert result.dim() < x.dim() if facts.shape == "reduced" else result.dim() == x.dim()
    elif facts.shape in ("given", "as"):
        assert result.shape != x.shape or lookup(CALLS, name, "") == "[2, 2]"

    if facts.has_twin:
        edited, returned = run(name, dtype, suffix="_")
        assert returned is edited and torch.equal(edited, result)


@pytest.mark.parametrize("name", sorted(KEEP_THEIR_RESULT))
def test_an_edit_of_a_kept_result_raises(name):
    import torch

    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        run(name, torch.float32, needs_gradient=True)[1].mul_(2).sum().backward()
