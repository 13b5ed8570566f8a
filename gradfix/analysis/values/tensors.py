"""The results of operations on a tensor, called as methods or as functions."""

import ast

from gradfix.analysis.syntax import integer, last_name
from gradfix.analysis.values import tables
from gradfix.analysis.values.arguments import UNSETTLED, Arguments
from gradfix.analysis.values.model import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    SHAPE,
    STRING,
    TENSOR,
    UNKNOWN,
    Dtype,
    Kind,
    Value,
    Values,
    just,
    sequence,
)
from gradfix.analysis.values.operators import array_element, broadcast, divided, floating, pairwise, product_rank

_OPERANDS = ("other", "exponent", "min", "max")
_INDEX = Value(Kind.TENSOR, Dtype.INTEGER)


def shape_of(value: Value) -> Value:
    return SHAPE._replace(parts=(INTEGER,) * (value.rank or 0))


def tensor_attribute(tensor: Value, name: str) -> Value:
    if name in ("data", "grad", "T"):
        return tensor
    if name == "shape":
        return shape_of(tensor)
    return INTEGER if name == "ndim" else BOOLEAN if name in ("requires_grad", "is_cuda", "is_leaf") else UNKNOWN


def tensor_operation(tensor: Value, name: str, arguments: Arguments) -> Values:
    """`tensor.name(...)`, or `torch.name(tensor, ...)`."""
    is_in_place, name = name.endswith("_"), name.removesuffix("_")
    is_elementwise = name in tables.ARITHMETIC or name in tables.DIVISIONS or name in tables.COMPARISONS
    if is_in_place and is_elementwise:
        return just(tensor)
    if is_elementwise or (name in ("max", "min") and _has_second_operand(arguments)):
        return _elementwise(tensor, name, arguments)
    if name in tables.REDUCTIONS:
        return _reduction(tensor, name, arguments)
    for describe in (_same_shape, _new_shape, _conversion, _selection):
        if found := describe(tensor, name, arguments):
            return just(found)
    return ANYTHING


def _has_second_operand(arguments: Arguments) -> bool:
    other = arguments.node(0, "other")
    return other is not None and arguments.of(other).seen_as(Kind.TENSOR)


def _elementwise(tensor: Value, name: str, arguments: Arguments) -> Values:
    result, named = just(tensor), [given.value for given in arguments.call.keywords if given.arg in _OPERANDS]
    for operand in (*arguments.positional, *named):
        result = pairwise(broadcast, result, arguments.of(operand))
    if name in tables.COMPARISONS:
        return result.map(lambda value: value.with_dtype(Dtype.BOOL))
    is_true_division = name in tables.DIVISIONS and not arguments.node(None, "rounding_mode")
    return result.map(divided) if is_true_division else result


def reduced_rank(operand: Value, dim: ast.expr | None, keeps: object, arguments: Arguments) -> int | None:
    if keeps is UNSETTLED or keeps:
        return operand.rank if keeps is not UNSETTLED else None
    if dim is None:
        return 0
    count = len(dim.elts) if isinstance(dim, ast.Tuple | ast.List) else 1
    is_counted = isinstance(dim, ast.Tuple | ast.List) or arguments.of(dim).certainly(Kind.NUMBER)
    return max(operand.rank - count, 0) if is_counted and operand.rank is not None else None


def _reduction(tensor: Value, name: str, arguments: Arguments) -> Values:
    dim_at, keepdim_at = tables.REDUCTIONS[name]
    dim = arguments.node(dim_at, "dim") or arguments.node(None, "axis")
    keeps = arguments.constant(keepdim_at, "keepdim", False) or arguments.constant(None, "keepdims", False)
    if isinstance(dim, ast.Constant) and isinstance(dim.value, bool):
        dim = None  # `x.std(False)` passes `unbiased`.
    result = Value(Kind.TENSOR, _reduced_dtype(tensor, name, arguments), reduced_rank(tensor, dim, keeps, arguments))
    if name not in tables.WITH_INDICES or (dim is None and name not in ("mode", "kthvalue")):
        return just(result)
    if name in ("max", "min") and len(arguments.positional) == 1 and not arguments.call.keywords:
        given = arguments.values(0)
        if not given.certainly(Kind.NUMBER):
            return ANYTHING if given.each else given
    result = result if dim else result.with_rank(None)
    return just(sequence(result, result.with_dtype(Dtype.INTEGER)))


def _reduced_dtype(tensor: Value, name: str, arguments: Arguments) -> Dtype | None:
    if name in ("argmax", "argmin"):
        return Dtype.INTEGER
    if name in ("any", "all"):
        return Dtype.BYTE if tensor.dtype is Dtype.BYTE else Dtype.BOOL
    if name == "logsumexp":
        return floating(tensor.dtype)
    counts = name in ("sum", "prod", "cumsum", "cumprod") and tensor.dtype in (Dtype.BOOL, Dtype.BYTE)
    return arguments.dtype(Dtype.INTEGER if counts else tensor.dtype)


def _same_shape(tensor: Value, name: str, arguments: Arguments) -> Value | None:
    if name in tables.PRESERVING and name != "lerp":
        return tensor.with_dtype(arguments.dtype(tensor.dtype))
    if name in tables.FLOATING:
        return tensor.with_dtype(floating(tensor.dtype))
    if name in ("cumsum", "cumprod"):
        return tensor.with_dtype(_reduced_dtype(tensor, name, arguments))
    if name in tables.CASTS:
        return tensor.with_dtype(tables.CASTS[name])
    if name == "type_as":
        return tensor.with_dtype(arguments.values(0).dtype)
    if name == "type":
        wanted = arguments.node(0, "dtype")
        return tensor.with_dtype(arguments.named_dtype(wanted)) if wanted else STRING
    return tensor.with_dtype(_moved_dtype(tensor, arguments)) if name == "to" else None


def _moved_dtype(tensor: Value, arguments: Arguments) -> Dtype | None:
    dtype = tensor.dtype
    for given in arguments.positional:
        if not isinstance(given, ast.Constant) and not _is_device(given, arguments):
            dtype = arguments.named_dtype(given) or arguments.of(given).only(Kind.TENSOR).dtype
    return arguments.dtype(dtype)


def _is_device(node: ast.expr, arguments: Arguments) -> bool:
    if isinstance(node, ast.Attribute) and node.attr == "device":
        return True
    values = arguments.of(node)
    if values.certainly(Kind.OTHER, Kind.STRING, Kind.NUMBER):
        return True
    is_named = "device" in (last_name(getattr(node, "func", node)) or "").lower()
    if not is_named or values.seen_as(Kind.TENSOR) or arguments.named_dtype(node):
        return False
    arguments.solver.guess()
    return True


def _new_shape(tensor: Value, name: str, arguments: Arguments) -> Value | None:
    if name in tables.RESIZING and not arguments.node(None, "return_indices"):
        return tensor.with_rank(arguments.values(1, "index").rank if name == "gather" else tensor.rank)
    if name == "matmul":
        return tensor.with_rank(product_rank(tensor.rank, arguments.values(0, "other").rank))
    if name == "cosine_similarity":
        return tensor.with_rank(tensor.rank - 1 if tensor.rank and tensor.rank == arguments.values(0).rank else None)
    if name in tables.FIXED_RANK:
        if name.startswith("conv") and not tensor.rank:
            arguments.solver.guess()
        rank = tensor.rank if name.startswith("conv") and tensor.rank else tables.FIXED_RANK[name]
        return Value(Kind.TENSOR, None if name in ("embedding", "einsum", "dist") else tensor.dtype, rank)
    if name == "view" and (first := arguments.node(0, "dtype")) and (dtype := arguments.named_dtype(first)):
        return tensor.with_rank(tensor.rank).with_dtype(dtype)
    if name in tables.RESHAPING:
        rank, single = arguments.shape(arguments.positional) if arguments.positional else (None, False)
        keeps_count = name in ("view", "reshape")
        single = (single and keeps_count) or (keeps_count and tensor.has_one_element)
        return Value(Kind.TENSOR, tensor.dtype, rank, single and rank != 0)
    if name in tables.SHAPED_AS:
        return tensor.with_rank(arguments.values(0).rank)
    if name == "unsqueeze":
        rank = None if tensor.rank is None else tensor.rank + 1
        return Value(Kind.TENSOR, tensor.dtype, rank, tensor.has_one_element)
    if name == "squeeze":
        is_bare = tensor.has_one_element and (not arguments.node(0, "dim") or tensor.rank in (0, 1))
        return tensor.with_rank(0 if is_bare else None)
    if name == "flatten":
        start = integer(arguments.node(0, "start_dim") or ast.Constant(0))
        is_known = start is not None and start >= 0 and not arguments.node(1, "end_dim")
        return tensor.with_rank(start + 1 if is_known and start is not None else None)
    if name in ("new", "new_tensor", "new_full") or name.removeprefix("new_") in tables.SIZED_FACTORIES:
        is_sized = name not in ("new", "new_tensor") or len(arguments.positional) > 1
        rank, single = arguments.shape(arguments.positional[: 1 if name == "new_full" else None])
        return Value(Kind.TENSOR, arguments.dtype(tensor.dtype), rank if is_sized else None, single and is_sized)
    return None


def _conversion(tensor: Value, name: str, arguments: Arguments) -> Value | None:
    if name == "item" or (name == "tolist" and tensor.rank == 0):
        return array_element(tensor)
    if name == "tolist" and tensor.rank:
        return sequence(array_element(tensor)) if tensor.rank == 1 else sequence()
    if name == "numpy":
        return tensor._replace(kind=Kind.ARRAY)
    if name == "size":
        return INTEGER if arguments.node(0, "dim") else shape_of(tensor)
    return INTEGER if name in tables.COUNTS else BOOLEAN if name in tables.TESTS else None


def _selection(tensor: Value, name: str, arguments: Arguments) -> Value | None:
    same_rank = tensor.with_rank(tensor.rank)
    if name in ("topk", "sort"):
        return sequence(same_rank, same_rank.with_dtype(Dtype.INTEGER))
    if name in ("argsort", "multinomial"):
        return same_rank.with_dtype(Dtype.INTEGER)
    if name == "nonzero":
        return sequence(_INDEX.with_rank(1)) if arguments.node(None, "as_tuple") else _INDEX.with_rank(2)
    if name in tables.SPLITTING:
        return sequence(same_rank)
    if name in ("unbind", "select"):
        part = tensor.with_rank(tensor.rank and tensor.rank - 1)
        return sequence(part) if name == "unbind" else part
    return TENSOR if name in ("lerp", "cross") else None
