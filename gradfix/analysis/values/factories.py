"""The results of PyTorch's functions, among them those that make a tensor from something else."""

import ast

from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.values import tables
from gradfix.analysis.values.arguments import UNSETTLED, Arguments
from gradfix.analysis.values.containers import elements
from gradfix.analysis.values.model import (
    ANYTHING,
    BOOLEAN,
    OTHER,
    SHAPE,
    TENSOR,
    Dtype,
    Kind,
    Value,
    Values,
    as_tensor,
    just,
    one_of,
)
from gradfix.analysis.values.operators import broadcast, pairwise
from gradfix.analysis.values.tensors import tensor_operation

_WRAPPERS = frozenset({"torch.autograd.Variable", "torch.nn.Parameter"})
_NAMESPACES = frozenset({"torch", "torch.cuda", "torch.nn.functional"})
_MASKS = {Dtype.BOOL, Dtype.BYTE}
_RANKS = {"eye": 2, "linspace": 1, "logspace": 1, "range": 1}


def torch_function(full_name: str, arguments: Arguments) -> Values:
    found, out = _result(full_name, arguments), arguments.node(None, "out")
    if not out:
        return found
    dtype = arguments.of(out).dtype
    return found.map(lambda value: value.with_dtype(dtype) if value.kind is Kind.TENSOR else value)


def _result(full_name: str, arguments: Arguments) -> Values:
    namespace, _, name = full_name.rpartition(".")
    if full_name in _WRAPPERS:
        return _operands(arguments, "data")
    if namespace == "torch.nn.utils.rnn" and name.startswith("pack_"):
        return just(OTHER)
    if namespace not in _NAMESPACES:
        return ANYTHING
    if name in tables.LOSS_FUNCTIONS:
        return just(loss(tables.LOSS_FUNCTIONS[name], arguments))
    if made := _made(name, arguments):
        return just(made)
    if name in ("cat", "stack"):
        return _joined(name, arguments)
    if name == "where" and len(arguments.positional) == 3:
        chosen = pairwise(broadcast, arguments.values(1), arguments.values(2))
        return pairwise(broadcast, _operands(arguments, "condition"), chosen).map(lambda v: v.with_dtype(chosen.dtype))
    if namespace == "torch.cuda":
        return ANYTHING
    return _operands(arguments, "input").expand(lambda value: tensor_operation(value, name, arguments.after_first()))


def _operands(arguments: Arguments, name: str) -> Values:
    given = arguments.values(0, name)
    return (given.without(Kind.NONE) if given.seen_as(Kind.TENSOR) else given).map(as_tensor)


def loss(positions: tuple[int, int], arguments: Arguments) -> Value:
    """What a loss gives, by the flags passed to its function or constructor."""
    reduces = arguments.constant(positions[1], "reduce", True)
    reduction = arguments.constant(positions[1] + 1, "reduction", "mean")
    is_scalar = reduces is not UNSETTLED and reduces and reduction not in ("none", UNSETTLED)
    return TENSOR.with_rank(0) if is_scalar else TENSOR


def _made(name: str, arguments: Arguments) -> Value | None:
    if name in tables.TENSOR_TYPES:
        return _typed_tensor(tables.TENSOR_TYPES[name], arguments)
    if name in tables.SIZED_FACTORIES or name in ("full", "randint"):
        sizes = {"full": arguments.positional[:1], "randint": arguments.positional[-1:]}.get(name, arguments.positional)
        usual = {"full": None, "randint": Dtype.INTEGER}.get(name, Dtype.FLOAT)
        is_sized = sizes and not arguments.node(None, "size")
        return Value(Kind.TENSOR, arguments.dtype(usual), *(arguments.shape(sizes) if is_sized else (None, False)))
    if name in ("tensor", "as_tensor", "from_numpy"):
        data = from_data(arguments, arguments.node(0, "data"))
        return data.with_dtype(arguments.dtype(data.dtype))
    if name == "arange":
        return Value(Kind.TENSOR, arguments.dtype(arguments.bounds().dtype), 1)
    if name in _RANKS:
        return Value(Kind.TENSOR, arguments.dtype(Dtype.FLOAT), _RANKS[name])
    if name == "randperm":
        return Value(Kind.TENSOR, arguments.dtype(Dtype.INTEGER), 1)
    return {"Size": SHAPE, "device": OTHER, "is_available": BOOLEAN, "is_tensor": BOOLEAN, "normal": TENSOR}.get(name)


def _typed_tensor(dtype: Dtype, arguments: Arguments) -> Value:
    """`torch.FloatTensor(...)` takes either sizes or data."""
    given = arguments.positional
    if len(given) > 1 or (given and arguments.of(given[0]).certainly(Kind.NUMBER, Kind.SHAPE)):
        return Value(Kind.TENSOR, dtype, *arguments.shape(given))
    return from_data(arguments, arguments.node(0)).with_dtype(dtype)


def from_data(arguments: Arguments, data: ast.expr | None) -> Value:
    """The tensor that holds a number, nested sequences, an array or a tensor."""
    leaves, depth = arguments.of(data), 0
    while leaves.certainly(Kind.SEQUENCE) and depth <= DEEPEST_NESTING:
        leaves, depth = elements(arguments.solver, leaves), depth + 1
    if leaves.certainly(Kind.NUMBER):
        dtypes = {value.dtype for value in leaves.each}
        dtype = Dtype.FLOAT if Dtype.FLOAT in dtypes else leaves.dtype
        return Value(Kind.TENSOR, dtype, depth, depth == 1 and _is_one_item(data))
    if leaves.certainly(Kind.ARRAY, Kind.TENSOR):
        return Value(Kind.TENSOR, leaves.dtype, None if leaves.rank is None else leaves.rank + depth)
    return TENSOR


def _is_one_item(data: ast.expr | None) -> bool:
    return isinstance(data, ast.List | ast.Tuple) and len(data.elts) == 1 and not isinstance(data.elts[0], ast.Starred)


def _joined(name: str, arguments: Arguments) -> Values:
    parts = elements(arguments.solver, arguments.values(0, "tensors"))
    if not parts.each:
        return parts
    # All parts have one rank, so those that are unknown agree with the rest.
    ranks = {value.rank for value in parts.each if value.kind is Kind.TENSOR and value.rank is not None}
    rank = ranks.pop() + (name == "stack") if len(ranks) == 1 else None
    dtypes = {value.dtype for value in parts.each}
    return one_of(Value(Kind.TENSOR, dtype, rank or None) for dtype in (dtypes if dtypes == _MASKS else [parts.dtype]))
