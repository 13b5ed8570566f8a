"""Whether autograd tracks a tensor, as far as the source shows."""

import ast
import sys
from collections.abc import Iterable

from gradfix.analysis.gradients import runs_untracked
from gradfix.analysis.graph import arguments_for, is_buffer, origins, possible_callees, returned_values
from gradfix.analysis.memory.views import library_name
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    assigned_value,
    is_true,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.values import Kind, values_of

_UNTRACKED = frozenset({
    "data", "shape", "grad", "dtype", "device", "detach", "numpy", "item", "tolist", "size", "numel", "dim", "len",
    "from_numpy", "tensor", "long", "int", "bool", "argmax", "range", "new",
})  # fmt: skip


def any_tracked(places: Iterable[Site]) -> bool | None:
    """True if one of the values is tracked, False if none is, None if the source does not show."""
    is_open = False
    for place in places:
        if tracked := is_tracked(*place):
            return True
        is_open |= tracked is None
    return None if is_open else False


@per_round()
def is_tracked(module: Module, node: ast.AST) -> bool | None:
    """Whether the value needs a gradient; None if the source does not show."""
    match node:
        case ast.Constant() | ast.Compare() | ast.JoinedStr():
            return False
        case ast.Name(ctx=ast.Load()):
            bindings = reaching(module, node)
            if any(_switches_on(module, use) for each in bindings for use in uses_of(module, each)):
                return True
            return any_tracked(Site(module, each.node) for each in bindings) if bindings else None
        case ast.arg():
            given = arguments_for(Site(module, node))
            return any_tracked(each for each in given if not runs_untracked(*each)) if given else None
        case ast.Name() | ast.Attribute(ctx=ast.Store()):
            return _is_assigned_tracked(module, node)
        case ast.Attribute(_, name):
            found = [each for each in origins(Site(module, node)) if each.node is not node]
            return False if name in _UNTRACKED or is_buffer(module, name) else any_tracked(found) if found else None
        case ast.Call():
            return _is_call_tracked(module, node)
        case ast.BinOp() | ast.UnaryOp() | ast.Tuple() | ast.List() | ast.IfExp() | ast.Subscript() | ast.Slice():
            return any_tracked(Site(module, each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
    return None


def _switches_on(module: Module, use: ast.Name) -> bool:
    parent = module.parent(use)
    if module.attribute_of(use) == "requires_grad_" and (call := module.call_of(parent)):
        return bool(_is_call_tracked(module, call))
    is_stored = module.attribute_of(use) == "requires_grad" and isinstance(getattr(parent, "ctx", None), ast.Store)
    return is_stored and getattr(assigned_value(module, parent), "value", True) is not False


def _is_assigned_tracked(module: Module, target: ast.expr) -> bool | None:
    match module.statement_of(target):
        case ast.AugAssign(ast.Name() as name, _, value):
            return any_tracked(Site(module, each) for each in (value, *(x.node for x in reaching(module, name))))
        case ast.Assign(value=value) | ast.For(iter=value) | ast.AnnAssign(value=ast.expr() as value):
            return is_tracked(module, value)
    return None


def _is_call_tracked(module: Module, call: ast.Call) -> bool | None:
    name = last_name(call.func) or ""
    flag = argument(call, {"requires_grad_": 0, "Parameter": 1}.get(name), "requires_grad")
    if flag is not None:
        return is_true(flag) if isinstance(flag, ast.Constant) else None
    if name in ("Parameter", "requires_grad_"):
        return True
    if name in _UNTRACKED or name.endswith("_like") or name.startswith("new_"):
        return False
    operands = [Site(module, each) for each in call.args]
    if full_name := qualified_name(module, call.func):
        # Another package's function, such as a torchvision model, may have parameters of its own.
        is_plain = library_name(module, call) or full_name.partition(".")[0] in sys.stdlib_module_names
        return any_tracked(operands) if is_plain else any_tracked(operands) or None
    if helpers := possible_callees(module, call):
        plain = [each.function for each in helpers if not each.applies and isinstance(each.function.node, FunctionNode)]
        return any_tracked([value for each in plain for value in returned_values(each)] or operands)
    if values_of(module, call.func).certainly(Kind.MODULE):
        return True
    is_method = isinstance(call.func, ast.Attribute)
    return any_tracked([*operands, Site(module, getattr(call.func, "value", call.func))]) if is_method else None


def is_leaf(module: Module, node: ast.AST) -> bool:
    """Whether the value is always a parameter, or was made with `requires_grad=True`."""
    return all(
        isinstance(each, ast.Call)
        and (last_name(each.func) == "Parameter" or is_true(argument(each, None, "requires_grad")))
        for _, each in origins(Site(module, node), True)
    )
