"""The operations of PyTorch and NumPy whose result may share memory with an operand."""

import ast
from enum import IntEnum
from typing import NamedTuple

from gradfix.analysis.graph import origins
from gradfix.analysis.names import function_around, qualified_name
from gradfix.analysis.syntax import Module, Site, argument, called_name, is_true, keyword, last_name, passed_values
from gradfix.analysis.torch_ops import (
    OPERATIONS,
    TUPLE_GIVEN_A_DIMENSION,
    TUPLE_RESULTS,
    has_inplace_name,
    operations_with,
    words,
)
from gradfix.analysis.values import Kind, values_of


class Link(IntEnum):
    """How a value is tied to the tensor that it comes from, closest first."""

    SAME = 0
    CONVERTED = 1  # the same tensor, unless the conversion had work to do
    VIEW = 2
    DETACHED = 3  # shares memory outside the graph
    ARRAY = 4  # shares memory with NumPy


class Sharing(NamedTuple):
    """`pieces` is set if the result is a tuple of views; `likely` is unset if it is usually a copy."""

    operand: ast.expr
    link: Link
    pieces: bool = False
    likely: bool = True


SPLITS = operations_with("pieces")
TENSOR_METHODS = frozenset(OPERATIONS)
_HIDDEN_VIEWS = operations_with("hidden") | {"meshgrid", "broadcast_tensors"}
_MAY_GIVE_TUPLES = TUPLE_RESULTS | TUPLE_GIVEN_A_DIMENSION | {"unique", "where"}
_REORDERINGS = operations_with("view", shape="rank") - {"narrow"} | {"expand", "expand_as"}
_VIEWS = operations_with("view")
_CONVERSIONS = operations_with("conversion")
_METHODS = {
    **dict.fromkeys(_VIEWS | SPLITS, Link.VIEW),
    **dict.fromkeys(_CONVERSIONS, Link.CONVERTED),
    "detach": Link.DETACHED,
    "numpy": Link.ARRAY,
}
_ATTRIBUTES = {"data": Link.DETACHED, **dict.fromkeys(words("T mT H mH real imag flat"), Link.VIEW)}
_NUMPY_VIEWS = words(
    "asarray asanyarray ascontiguousarray reshape ravel squeeze expand_dims transpose swapaxes moveaxis atleast_1d "
    "atleast_2d"
)
_FUNCTIONS = {
    **{f"torch.{name}": Link.VIEW for name in _VIEWS | SPLITS},
    **{f"numpy.{name}": Link.ARRAY for name in _NUMPY_VIEWS},
    **dict.fromkeys(("torch.detach", "torch.from_numpy", "torch.autograd.Variable", "copy.copy"), Link.DETACHED),
    **dict.fromkeys(("torch.as_tensor", "torch.asarray", "torch.Tensor", "torch.FloatTensor"), Link.CONVERTED),
}
_SELECTIONS = (
    operations_with(element="bool")
    | operations_with(element="index", shape="other")
    | words("where arange randperm long bool byte tensor LongTensor")
)
_INTEGER_TYPES = words("long int int64 int32 int16 int8 uint8 bool LongTensor IntTensor ByteTensor BoolTensor")
# Where the layers and functions of `torch.nn` take `inplace`, counted without the input.
INPLACE_POSITIONS = {
    **dict.fromkeys(words("relu relu6 selu silu mish hardswish hardsigmoid"), 0),
    **dict.fromkeys(words("leakyrelu elu celu dropout dropout1d dropout2d dropout3d alphadropout"), 1),
    **dict.fromkeys(words("threshold hardtanh rrelu"), 2),
}
_METADATA = operations_with("query") | operations_with("new", shape="given", is_differentiable=False)
_METADATA_FUNCTIONS = (
    operations_with(shape="as")
    | {name for name in OPERATIONS if name.endswith("_like")}
    | words("len isinstance type is_tensor type_as resize_as_")
)


def sharing(module: Module, node: ast.AST) -> Sharing | None:
    """The operand whose memory the expression may share, supposing that the operand is a tensor or an array."""
    if isinstance(node, ast.Attribute):
        is_view = node.attr in _ATTRIBUTES and not module.call_of(node)
        return Sharing(node.value, _ATTRIBUTES[node.attr]) if is_view else None
    if isinstance(node, ast.Subscript):
        return None if _gathers(module, node.slice) else Sharing(node.value, Link.VIEW)
    if not isinstance(node, ast.Call):
        return None
    if out := keyword(node, "out"):
        return Sharing(out.value, Link.SAME)
    if name := qualified_name(module, node.func):
        return _function_sharing(node, name)
    return _method_sharing(module, node, node.func) if isinstance(node.func, ast.Attribute) else None


def may_return_hidden_view(call: ast.Call) -> bool:
    """Whether a function of PyTorch that looks as if it made a new tensor may give a view."""
    name = last_name(call.func)
    return name in _HIDDEN_VIEWS or (name == "linear" and argument(call, 2, "bias") is not None)


def returns_tuple(call: ast.Call) -> bool:
    """Whether a function or method of PyTorch gives several tensors."""
    return called_name(call) in _MAY_GIVE_TUPLES or "ops" in ast.unparse(call.func).split(".")


def _function_sharing(call: ast.Call, name: str) -> Sharing | None:
    operand, ending = argument(call, 0, "input"), name.rpartition(".")[2]
    if operand and name.startswith("torch.") and "dropout" in ending and not is_true(inplace_flag(call, ending)):
        training = argument(call, 2, "training")
        return Sharing(operand, Link.CONVERTED, likely=False) if training and not is_true(training) else None
    if operand and name == "numpy.array" and (copy := keyword(call, "copy")) and not is_true(copy.value):
        return Sharing(operand, Link.ARRAY)
    if operand and name in _FUNCTIONS:
        return Sharing(operand, _FUNCTIONS[name], ending in SPLITS)
    is_inplace = name.startswith("torch.") and (has_inplace_name(ending) or is_true(inplace_flag(call, ending)))
    return Sharing(operand, Link.SAME) if operand and is_inplace else None


def _method_sharing(module: Module, call: ast.Call, method: ast.Attribute) -> Sharing | None:
    name, receiver = method.attr, method.value
    if has_inplace_name(name):
        return Sharing(receiver, Link.SAME)
    if name == "new" and len(call.args) == 1 and _is_tensor_or_receiver(module, call.args[0], receiver):
        return Sharing(call.args[0], Link.DETACHED)
    if name == "astype" and (copy := keyword(call, "copy")) and not is_true(copy.value):
        return Sharing(receiver, Link.ARRAY)
    if name not in _METHODS or (name in ("to", "type") and _makes_a_copy(call)):
        return None
    reordered = called_name(receiver) in _REORDERINGS
    usually_copies = name in ("double", "half", "bfloat16") or (reordered and name in ("contiguous", "reshape"))
    return Sharing(receiver, _METHODS[name], name in SPLITS, not usually_copies)


def _is_tensor_or_receiver(module: Module, value: ast.expr, receiver: ast.expr) -> bool:
    is_receiver = isinstance(value, ast.Name) and last_name(receiver) == value.id
    return is_receiver or (isinstance(value, ast.Name) and values_of(module, value).certainly(Kind.TENSOR))


def _makes_a_copy(call: ast.Call) -> bool:
    given = set(map(last_name, passed_values(call)))
    return not given or is_true(argument(call, None, "copy")) or not given.isdisjoint(_INTEGER_TYPES)


def _gathers(module: Module, index: ast.expr) -> bool:
    """Whether the index is a mask, a tensor or a list, which all make a copy."""
    if isinstance(index, ast.Tuple):
        return any(_gathers(module, item) for item in index.elts)
    if isinstance(index, ast.Slice | ast.Constant):
        return False
    if all(_looks_like_selection(origin.node) for origin in origins(Site(module, index))):
        return True
    # Values are dear to work out, so only a Function's methods and functions that build indices get the exact answer.
    builders = map(module.function_of, module.calls("arange"))
    if not function_around(module, index) and module.function_of(index) not in builders:
        return False
    values = values_of(module, index)
    return values.seen_as(Kind.TENSOR, Kind.ARRAY) and not values.seen_as(Kind.NUMBER) and values.rank != 0


def _looks_like_selection(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert()):
            return True
    return called_name(node) in _SELECTIONS or isinstance(node, ast.Compare | ast.List | ast.ListComp)


def inplace_flag(call: ast.Call, name: str) -> ast.expr | None:
    """What a call of `torch.nn.functional.<name>` passes for `inplace`."""
    position = INPLACE_POSITIONS.get(name.replace("_", ""))
    takes_training = "dropout" in name or name == "rrelu"
    return argument(call, None if position is None else position + 1 + takes_training, "inplace")


def reads_only_metadata(module: Module, node: ast.AST) -> bool:
    """Whether this use of a tensor does not depend on the numbers in it."""
    parent = module.parent(node)
    if isinstance(parent, ast.Call):
        return last_name(parent.func) in _METADATA_FUNCTIONS
    if isinstance(parent, ast.Compare):
        return isinstance(parent.ops[0], ast.Is | ast.IsNot)
    return module.attribute_of(node) in _METADATA
