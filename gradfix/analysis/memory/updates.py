"""In-place updates of a variable that could be written as a plain assignment."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph import calls_around, follow
from gradfix.analysis.syntax import Module, Site, body_of, is_name, last_name, passed_values, per_module
from gradfix.analysis.torch_ops import OPERATIONS, has_inplace_name
from gradfix.analysis.values import Dtype, Kind, Values, values_of

TWINNED = frozenset(f"{name}_" for name, facts in OPERATIONS.items() if facts.has_twin)
_OTHER_PRECISIONS = (
    "double", "float64", "DoubleTensor", "half", "float16", "bfloat16", "HalfTensor", "autocast", "from_numpy",
    "as_tensor", "int32", "int16", "int8", "uint8", "short", "byte", "IntTensor", "ByteTensor",
)  # fmt: skip
# With one of these anywhere, the types that the source shows may not be those of the run.
_CHANGE_EVERY_TYPE = ("set_default_dtype", "set_default_tensor_type", "autocast", "custom_fwd")


class Update(NamedTuple):
    """`x += y`, or a chain of in-place `calls` on `x` that is a statement, is assigned to `x` or is returned."""

    statement: ast.stmt
    variable: ast.Name
    calls: tuple[ast.Call, ...] = ()

    @property
    def node(self) -> ast.AST:
        return self.calls[0] if self.calls else self.statement

    @property
    def operands(self) -> list[ast.expr]:
        if isinstance(self.statement, ast.AugAssign):
            return [self.statement.value]
        return [passed for call in self.calls for passed in passed_values(call)]


@per_module
def updates(module: Module) -> dict[ast.AST, Update]:
    """The file's updates, by the node that first edits the variable."""
    found = [
        Update(update, update.target)
        for update in module.nodes(ast.AugAssign)
        if isinstance(update.target, ast.Name) and not isinstance(update.op, ast.MatMult)
    ]
    found += filter(None, (_method_update(module, call) for call in module.calls(*sorted(TWINNED))))
    return {update.node: update for update in found}


def _method_update(module: Module, first: ast.Call) -> Update | None:
    if not isinstance(first.func, ast.Attribute) or not isinstance(variable := first.func.value, ast.Name):
        return None
    calls = [first]
    while has_inplace_name(module.attribute_of(calls[-1])) and (call := module.call_of(module.parent(calls[-1]))):
        calls.append(call)
    match statement := module.parent(calls[-1]):
        case ast.Expr() | ast.Return():
            return Update(statement, variable, tuple(calls))
        case ast.Assign([target]) if is_name(target, variable.id):
            return Update(statement, variable, tuple(calls))
    return None


def may_update_tensor(module: Module, update: Update) -> bool:
    """Whether nothing shows that the variable is a number, a list or an array."""
    if update.calls:
        return not values_of(module, update.variable).certainly(Kind.OTHER)
    if isinstance(update.operands[0], ast.List | ast.Tuple | ast.ListComp):
        return False
    values = values_of(module, update.variable)
    return values.seen_as(Kind.TENSOR, Kind.UNKNOWN) and not values.seen_as(Kind.SEQUENCE, Kind.ARRAY, Kind.STRING)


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
    if any(body_of(module, mention) is body_of(module, update.statement) for mention in module.names("np", "numpy")):
        return True
    return any(home.mentions(*_OTHER_PRECISIONS) for home in _files_that_supply(module, update))


def _is_wider(values: Values, own: Dtype | None) -> bool:
    return any(value.dtype and value.dtype > (own or Dtype.FLOAT) for value in values.each)


def _files_that_supply(module: Module, update: Update) -> set[Module]:
    """The file of the update, and those of the calls that lead to it."""
    return {place.module for place in follow([Site(module, update.statement)], calls_around).steps}
