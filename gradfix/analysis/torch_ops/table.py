"""What each of PyTorch's operations does. tests/analysis/test_operations.py runs every row on real PyTorch."""

from functools import lru_cache
from typing import Literal, NamedTuple

# How the result is tied to the first operand. A `conversion` gives the operand itself if it has nothing to do. A
# `hidden` operation computes, and may give a view of what it computed. `edit` exists only in place. A `query` gives no
# tensor and reads no element, while `read` gives the elements as Python values.
Memory = Literal[
    "new", "view", "pieces", "conversion", "detached", "array", "hidden", "several", "edit", "query", "read"
]
# The element type of the result. `promoted` is the wider of the operands', and `given` is set by an argument.
Element = Literal["same", "floating", "promoted", "bool", "index", "cast", "given", "other"]
# `rank` keeps the number of dimensions, `reduced` drops `dim` or all of them, `as` takes another tensor's sizes.
Shape = Literal["same", "rank", "broadcast", "reduced", "given", "as", "other"]


class Facts(NamedTuple):
    """`has_twin` says that `name_` gives the same numbers in place."""

    memory: Memory
    element: Element
    shape: Shape
    is_differentiable: bool
    has_twin: bool = False


# A name stands for the method, the attribute, and the function of `torch` or `torch.nn.functional`. One that ends in
# `_` stands for both twins.
_ROWS = {
    Facts("new", "same", "same", True): """
        abs_ neg_ negative_ sign_ clone round_ floor_ ceil_ trunc_ frac_ relu_ relu6 tril_ triu_ flip roll masked_fill_
        masked_scatter_ index_fill_ index_add_ index_copy_ index_put_ scatter_ scatter_add_ square_ threshold hardtanh
        renorm_ nan_to_num_ bernoulli lerp_ copysign_""",
    Facts("new", "floating", "same", True): """
        exp_ exp2_ expm1_ log_ log1p_ log2_ log10_ logit_ sqrt_ rsqrt_ reciprocal_ sigmoid_ tanh_ sin_ cos_ tan_ asin_
        acos_ atan_ sinh_ cosh_ erf_ erfc_ erfinv_ lgamma_ digamma_ softmax log_softmax softmin softplus softsign
        logsigmoid leaky_relu elu selu gelu silu prelu rrelu dropout2d dropout3d alpha_dropout normalize batch_norm
        layer_norm group_norm""",
    Facts("hidden", "floating", "same", True): "dropout instance_norm",
    Facts("new", "same", "rank", True): """
        index_select gather inverse pad interpolate upsample upsample_nearest upsample_bilinear grid_sample linear
        pixel_shuffle avg_pool2d avg_pool3d max_pool1d max_pool2d max_pool3d adaptive_avg_pool2d adaptive_avg_pool3d
        adaptive_max_pool2d""",
    Facts("hidden", "same", "rank", True): "avg_pool1d adaptive_avg_pool1d",
    Facts("new", "promoted", "broadcast", True): """
        add_ sub_ subtract_ mul_ multiply_ pow_ fmod_ remainder_ floor_divide_ maximum minimum clamp_ clip_ clamp_min_
        clamp_max_ addcmul_""",
    Facts("new", "floating", "broadcast", True): "div_ divide_ true_divide_ addcdiv_ atan2_ hypot_",
    Facts("new", "other", "same", True): "cumsum_ cumprod_",
    Facts("new", "other", "reduced", True): "sum prod mean max min median logsumexp amax amin std var norm",
    Facts("new", "same", "given", True): "repeat",
    Facts("new", "same", "other", True): """
        dot dist trace mv addmv_ masked_select mm addmm_ addbmm_ addr_ ger outer bmm baddbmm_ matmul cat stack diag
        conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d""",
    Facts("hidden", "same", "other", True): "einsum tensordot inner bilinear repeat_interleave",
    Facts("new", "bool", "broadcast", False): """
        eq ne lt le gt ge isnan isinf isfinite isclose logical_and logical_or logical_not logical_xor""",
    Facts("new", "same", "same", False): """
        zeros_like ones_like empty_like rand_like randn_like full_like bitwise_not_""",
    Facts("new", "promoted", "broadcast", False): "bitwise_and_ bitwise_or_ bitwise_xor_",
    Facts("new", "same", "given", False): "new new_zeros new_ones new_empty new_full new_tensor",
    Facts("new", "index", "reduced", False): "argmax argmin",
    Facts("new", "index", "other", False): "nonzero argsort count_nonzero",
    Facts("new", "bool", "reduced", False): "any all",
    Facts("new", "cast", "same", False): "long int short char byte bool",
    Facts("conversion", "cast", "same", True): "float double half bfloat16",
    Facts("conversion", "same", "same", True): "contiguous cpu cuda pin_memory resolve_conj to_dense",
    Facts("conversion", "given", "same", True): "to type type_as",
    Facts("conversion", "same", "given", True): "sum_to_size",
    Facts("view", "same", "rank", True): """
        t T mT H mH transpose permute movedim moveaxis swapaxes swapdims narrow adjoint conj""",
    Facts("view", "same", "given", True): "view reshape expand broadcast_to as_strided",
    Facts("view", "same", "as", True): "view_as reshape_as expand_as",
    Facts("view", "same", "other", True): """
        flatten unflatten ravel squeeze unsqueeze select diagonal unfold atleast_1d atleast_2d atleast_3d""",
    Facts("view", "other", "other", True): "view_as_real view_as_complex real imag",
    Facts("pieces", "same", "rank", True): """
        chunk split split_with_sizes unsafe_chunk unsafe_split tensor_split hsplit vsplit dsplit""",
    Facts("pieces", "same", "other", True): "unbind",
    Facts("several", "other", "other", True): """
        sort topk mode kthvalue cummax cummin aminmax std_mean var_mean svd qr slogdet lu meshgrid broadcast_tensors""",
    Facts("detached", "same", "same", False): "detach data",
    Facts("array", "same", "same", False): "numpy",
    Facts("edit", "same", "same", True): "fill zero copy uniform normal random exponential",
    Facts("query", "other", "other", False): """
        shape size dim ndim ndimension numel nelement dtype device is_cuda layout stride requires_grad grad grad_fn
        is_contiguous is_leaf is_sparse get_device element_size retain_grad is_floating_point is_tensor""",
    Facts("read", "other", "other", False): "item tolist equal allclose",
}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPERATIONS = {
    name.removesuffix("_"): facts._replace(has_twin=name.endswith("_"))
    for facts, names in _ROWS.items()
    for name in names.split()
}


def operations_with(
    *memory: Memory, element: Element | None = None, shape: Shape | None = None, is_differentiable: bool | None = None
) -> frozenset[str]:
    """The names of the operations that have one of these kinds of memory, and each other fact that is given."""
    return frozenset(
        name
        for name, facts in OPERATIONS.items()
        if (not memory or facts.memory in memory)
        and element in (None, facts.element)
        and shape in (None, facts.shape)
        and is_differentiable in (None, facts.is_differentiable)
    )


@lru_cache(maxsize=4096)
def has_inplace_name(name: str | None) -> bool:
    return name is not None and name.endswith("_") and not name.endswith("__") and name != "_"


# Attributes of PyTorch's layers that hold no tensor.
LAYER_SETTINGS = words("""
    stride padding dilation groups kernel_size output_padding padding_mode in_channels out_channels in_features
    out_features num_features normalized_shape inplace negative_slope training
""")
PARAMETER_LISTINGS = ("parameters", "named_parameters")
# These change the tensor object, and not the memory that its views share.
RESHAPERS = words("t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ resize_ resize_as_ as_strided_ set_")
# The backward pass of these reads their result, so it must not be edited.
KEEP_THEIR_RESULT = words("exp expm1 sqrt rsqrt reciprocal sigmoid tanh tan relu softmax log_softmax")


# With the functions that are gone, or that live outside `torch`.
TUPLE_RESULTS = operations_with("pieces", "several") | words("eig eigh symeig lstsq lu_factor gesv trtrs gels grad")
TUPLE_GIVEN_A_DIMENSION = words("max min median")
