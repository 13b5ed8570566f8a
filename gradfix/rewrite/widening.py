"""When the plain form of an update needs a cast back to the variable's element type."""

import ast

from gradfix.analysis.age import is_old
from gradfix.analysis.graph import calls_around, follow
from gradfix.analysis.memory import Update
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, body_of, keyword, last_name
from gradfix.analysis.torch_ops import OPERATIONS
from gradfix.analysis.values import Dtype, Kind, Values, element_makers, values_of

_OTHER_PRECISIONS = (
    "double", "float64", "DoubleTensor", "half", "float16", "bfloat16", "HalfTensor", "autocast", "from_numpy",
    "as_tensor", "int32", "int16", "int8", "uint8", "short", "byte", "IntTensor", "ByteTensor",
)  # fmt: skip
# With one of these anywhere, the types that the source shows may not be those of the run.
_CHANGE_EVERY_TYPE = ("set_default_dtype", "set_default_tensor_type", "autocast", "custom_fwd")


def may_widen(module: Module, update: Update) -> bool:
    """Whether the source shows that the plain operation may give a wider element type than the variable has."""
    if update.calls and all(last_name(call.func) == "masked_fill_" for call in update.calls):
        return False
    own = values_of(module, update.variable).dtype
    others = [values_of(module, part) for part in update.operands]
    others = [other for other in others if not other.certainly(Kind.NUMBER, Kind.NONE, Kind.STRING)]
    if any(_is_wider(other, own) or other.seen_as(Kind.ARRAY) for other in others):
        return True
    if others and module.project.has_name(*_CHANGE_EVERY_TYPE):
        return True
    if not others:
        return False
    if own in (Dtype.FLOAT, Dtype.DOUBLE) and all(values.dtype for values in others):
        # `model.half()` converts parameters after they are made.
        return any(supplier.mentions("half", "bfloat16", "float16") for supplier in _files_that_supply(module, update))
    # Old PyTorch refused to mix element types.
    parts = [] if is_old(module) else update.operands
    unproved = [Site(module, part) for part in parts if not values_of(module, part).dtype]
    if any(_leaves_type_to_the_run(*call) for part in unproved for call in element_makers(part)):
        return True
    if any(body_of(module, mention) is body_of(module, update.statement) for mention in module.names("np", "numpy")):
        return True
    return any(home.mentions(*_OTHER_PRECISIONS) for home in _files_that_supply(module, update))


def _is_wider(values: Values, own: Dtype | None) -> bool:
    return any(value.dtype and value.dtype > (own or Dtype.FLOAT) for value in values.each)


def _leaves_type_to_the_run(module: Module, call: ast.Call) -> bool:
    """Whether the element type comes with data, as from a file or another library, or from a setting."""
    name, values = qualified_name(module, call.func), values_of(module, call)
    if values.dtype or values.certainly(Kind.NUMBER, Kind.SHAPE, Kind.MODULE):
        return False
    is_operation = not name or name.startswith(("torch.nn.", "builtins.")) or last_name(call.func) in OPERATIONS
    return bool(keyword(call, "dtype")) or not is_operation


def _files_that_supply(module: Module, update: Update) -> set[Module]:
    """The file of the update, and those of the calls that lead to it."""
    return {place.module for place in follow([Site(module, update.statement)], calls_around).steps}
