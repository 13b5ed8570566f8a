"""Whether grad mode is on at a place."""

import ast
from collections.abc import Sequence
from enum import Enum, auto

from gradfix.analysis.graph import Mark, follow, invocations
from gradfix.analysis.names import function_of_method, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    always_precedes,
    argument,
    called_name,
    is_true,
    last_name,
    may_follow,
    per_module,
    per_round,
)

_SWITCHES = ("no_grad", "inference_mode", "enable_grad", "set_grad_enabled")


class GradMode(Enum):
    ON = auto()
    OFF = auto()
    EITHER = auto()  # it is switched, by a flag or on some paths only


def switched_mode(module: Module, node: ast.AST) -> GradMode | None:
    """What the nearest block, decorator or switching statement of the node's own function sets."""
    if not _switches(module):
        return None
    function = module.function_of(node)
    lasting = [call for call, extent in _statements(module).items() if module.contains(extent, node)]
    for above in module.ancestors(node):
        if inside := [call for call in lasting if module.contains(above, call) and may_follow(module, call, node)]:
            return _left_by(module, inside, node)
        managers = [item.context_expr for item in above.items] if isinstance(above, ast.With) else []
        for manager in reversed([*managers, *getattr(above, "decorator_list", ())]):
            if mode := _switches(module).get(manager):
                return mode
        if above is function:
            break
    return None


def _left_by(module: Module, calls: list[ast.AST], node: ast.AST) -> GradMode:
    sure = [call for call in calls if always_precedes(module, module.statement_of(call), node)]
    modes = {_switches(module)[call] for call in calls[calls.index(sure[-1]) :]} if sure else ()
    return _switches(module)[sure[-1]] if len(modes) == 1 else GradMode.EITHER


@per_module
def _switches(module: Module) -> dict[ast.AST, GradMode]:
    found: dict[ast.AST, GradMode] = {}
    for name in module.mentions(*_SWITCHES):
        call = module.call_of(name)
        flag = argument(call, 0, "mode") if call else None
        is_on = last_name(name) in ("enable_grad", "set_grad_enabled")
        if flag and not isinstance(flag, ast.Constant):
            found[call or name] = GradMode.EITHER
        else:
            found[call or name] = GradMode.ON if is_on == (not flag or is_true(flag)) else GradMode.OFF
    return found


@per_module
def _statements(module: Module) -> dict[ast.AST, ast.AST]:
    """The switches that are statements, in the order of the text, each with the function or block that it lasts for."""
    found: dict[ast.AST, ast.AST] = {}
    for call in sorted(_switches(module), key=module.span):
        if called_name(call) == "set_grad_enabled" and isinstance(module.parent(call), ast.Expr):
            found[call] = module.function_of(call) or module.tree
        elif called_name(module.parent(call)) == "enter_context" and module.enclosing(call, ast.With):
            found[call] = module.parent(module.statement_of(call))
    return found


def is_run_by_autograd(function: Site) -> bool:
    """Whether this is a Function's `forward`, `backward` or the like, and not one of its helpers."""
    is_hook = getattr(function.node, "name", None) in ("forward", "backward", "setup_context", "jvp", "vjp", "vmap")
    return is_hook and function_of_method(function) is not None


def records_no_graph(site: Site) -> bool:
    """Whether the place's own function shows that gradients are off: by a switch, or as a Function's `forward`."""
    if mode := switched_mode(*site):
        return mode is GradMode.OFF
    method = site.module.function_of(site.node)
    function = function_of_method(Site(site.module, method)) if method and method.name == "forward" else None
    return function is not None and function.backward is not None


@per_round(on_cycle=False)
def runs_untracked(module: Module, node: ast.AST) -> bool:
    """Whether gradients are off here, or at every call in sight that leads here."""
    if isinstance(node, ast.Call) and (qualified_name(module, node.func) or "").startswith("torch.nn.init."):
        return True
    return follow([Site(module, node)], _to_switch, until=lambda trail: trail.lost).proves(bool)


def _to_switch(site: Site) -> Sequence[Site | Mark]:
    if mode := switched_mode(*site):
        return [Mark.END if mode is GradMode.OFF else Mark.LOST]
    if not (function := site.module.function_of(site.node)):
        return [Mark.LOST]
    if is_run_by_autograd(Site(site.module, function)):
        return [Mark.END]
    return [caller.site for caller in invocations(Site(site.module, function))] or [Mark.LOST]
