"""Whether autograd tracks a tensor, as far as the source shows."""

import ast
import sys
from collections.abc import Iterable, Sequence

from gradfix.analysis.gradients.mode import runs_untracked
from gradfix.analysis.graph import (
    Mark,
    arguments_for,
    follow,
    is_buffer,
    origins,
    possible_callees,
    results_of,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    is_target,
    is_true,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.torch_ops import library_name, operations_with, words
from gradfix.analysis.values import Kind, values_of

_UNTRACKED = operations_with(is_differentiable=False) | words("len range from_numpy tensor")


def any_tracked(values: Iterable[Site]) -> bool | None:
    """True if one of the values needs a gradient, False if none does, None if the source does not show."""
    trail = follow(values, _operands, until=lambda trail: trail.ends)
    return True if trail.ends else False if trail.is_complete else None


@per_round()
def is_tracked(module: Module, node: ast.AST) -> bool | None:
    return any_tracked([Site(module, node)])


def _operands(value: Site) -> Sequence[Site | Mark]:
    """What a value takes its need for a gradient from. The trail ends at what has that need by itself."""
    module, node = value
    match node:
        case ast.Constant() | ast.Compare() | ast.JoinedStr():
            return []
        case ast.Name(ctx=ast.Load()):
            bindings = reaching(module, node)
            if any(switches_gradient_on(module, use) for binding in bindings for use in uses_of(module, binding)):
                return [Mark.END]
            return [Site(module, binding.node) for binding in bindings] or [Mark.LOST]
        case ast.arg():
            given = arguments_for(value)
            return [argument for argument in given if not runs_untracked(*argument)] if given else [Mark.LOST]
        case ast.Name() | ast.Attribute(ctx=ast.Store()):
            return _assigned(module, node)
        case ast.Attribute(_, name):
            if name in _UNTRACKED or is_buffer(module, name):
                return []
            return [origin for origin in origins(value) if origin != value] or [Mark.LOST]
        case ast.Call():
            return _call_operands(module, node)
        case ast.BinOp() | ast.UnaryOp() | ast.Tuple() | ast.List() | ast.IfExp() | ast.Subscript() | ast.Slice():
            return [Site(module, part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    return [Mark.LOST]


def switches_gradient_on(module: Module, use: ast.AST) -> bool:
    """Whether this is the `x` of `x.requires_grad_()` or of `x.requires_grad = True`."""
    parent, name = module.parent(use), module.attribute_of(use)
    if name == "requires_grad_" and (call := module.call_of(parent)):
        flag = argument(call, 0, "requires_grad")
    elif name == "requires_grad" and is_target(parent):
        flag = assigned_value(module, parent)
    else:
        return False
    return not isinstance(flag, ast.Constant) or is_true(flag)


def _assigned(module: Module, target: ast.expr) -> Sequence[Site | Mark]:
    match module.statement_of(target):
        case ast.AugAssign(ast.Name() as name, _, value):
            return [Site(module, value), *(Site(module, binding.node) for binding in reaching(module, name))]
        case ast.Assign(value=value) | ast.For(iter=value) | ast.AnnAssign(value=ast.expr() as value):
            return [Site(module, value)]
    return [Mark.LOST]


def _call_operands(module: Module, call: ast.Call) -> Sequence[Site | Mark]:
    name = last_name(call.func) or ""
    flag = argument(call, {"requires_grad_": 0, "Parameter": 1}.get(name), "requires_grad")
    if flag is not None:
        return [Mark.END] * is_true(flag) if isinstance(flag, ast.Constant) else [Mark.LOST]
    if name in ("Parameter", "requires_grad_"):
        return [Mark.END]
    if name in _UNTRACKED:
        return []
    operands = [Site(module, given) for given in call.args]
    if full_name := qualified_name(module, call.func):
        # Another package's function, such as a torchvision model, may have parameters of its own.
        is_plain = library_name(module, call) or full_name.partition(".")[0] in sys.stdlib_module_names
        return operands if is_plain else [*operands, Mark.LOST]
    if helpers := possible_callees(module, call):
        return [value for helper in helpers if not helper.applies for value in results_of(helper)] or operands
    if values_of(module, call.func).certainly(Kind.MODULE):
        return [Mark.END]
    return [*operands, Site(module, call.func.value)] if isinstance(call.func, ast.Attribute) else [Mark.LOST]


def is_leaf(module: Module, node: ast.AST) -> bool:
    """Whether the value is always a parameter, or was made with `requires_grad=True`."""
    return all(
        isinstance(each, ast.Call)
        and (last_name(each.func) == "Parameter" or is_true(argument(each, None, "requires_grad")))
        for _, each in origins(Site(module, node), True)
    )
