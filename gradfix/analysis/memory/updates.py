"""In-place updates of a variable that could be written as a plain assignment."""

import ast
from typing import NamedTuple

from gradfix.analysis.syntax import Module, is_name, passed_values, per_module
from gradfix.analysis.torch_ops import OPERATIONS, has_inplace_name
from gradfix.analysis.values import Kind, values_of

TWINNED = frozenset(f"{name}_" for name, facts in OPERATIONS.items() if facts.has_twin)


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
