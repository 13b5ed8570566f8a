"""GF131. An in-place edit of a result that its own backward pass reads."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from gradfix.analysis.age import is_caught, is_maintained, is_old
from gradfix.analysis.gradients import is_tracked, paths_from, runs_untracked
from gradfix.analysis.graph import (
    Trail,
    origins,
)
from gradfix.analysis.memory import (
    INPLACE_POSITIONS,
    inplace_flag,
    input_editors,
    is_observed,
    sharing,
    updates,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    called_name,
    facts_at,
    is_target,
    is_true,
    last_name,
)
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.codemods.autograd._writes import writes
from gradfix.codemods.autograd.edited_activation.layers import final_layers, reversals
from gradfix.codemods.autograd.edited_activation.trails import route_to_activation, stored_before, to_activation
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import call_method, replace
from gradfix.rewrite.copies import out_of_place
from gradfix.rewrite.statements import insert_after

_DROPOUTS = ("dropout", "dropout1d", "dropout2d", "dropout3d", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d")
_HOOKS = ("register_forward_hook", "register_forward_pre_hook", "register_module_forward_hook")


@rule("GF131", "edited-activation", triggers=("torch",), turn=Turn.LATE)
def edited_activation(module: Module) -> Iterator[Diagnostic]:
    """The result of a ReLU, or of another operation that saves its result, is edited in place.

    ReLU once saved its input. Today it saves its result, as `sigmoid`, `tanh`, `exp` and `softmax` always have, so the
    backward pass raises after `+=`, an indexed write or an `inplace=True` dropout.

    Before:

    ```python
    import torch

    class Block(torch.nn.Module):
        def forward(self, x):
            out = torch.relu(self.conv(x))
            out += x
            return out
    ```

    After:

    ```python
    import torch

    class Block(torch.nn.Module):
        def forward(self, x):
            out = torch.relu(self.conv(x))
            out = out + x
            return out
    ```

    A layer loses its `inplace=True`, and any other edit gets a clone to work on. Code that runs without gradients, or
    only outside training, is left alone. In code that shows no age and no backward pass, the fix is unsafe if a forward
    hook may hold the result. So is one for a reordered list that also holds other tensors.
    """
    if not imports_library(module, "torch"):
        return
    for write, target in writes(module):
        if (
            (_is_local(target) or stored_before(module, target))
            and (trail := to_activation(module, target, write)).ends
            and _raises(module, write, trail)
        ):
            yield Diagnostic(write, _message(module, write, trail.ends[0]), _repair(module, write, trail))
    for call in module.calls(*_DROPOUTS):
        if (flag := _inplace_flag(module, call)) and (route := route_to_activation(module, call)):
            is_used = not isinstance(module.parent(call), ast.Expr)
            given = argument(call, 0, "input") if (last_name(call.func) or "").islower() else None
            is_seen = (given and is_observed(module, given, call)) or _may_be_hooked([Site(module, call), *route])
            fix = (Fix.unsafe if is_seen else Fix.safe)(replace(module, flag, "False")) if is_used else MANUAL
            yield Diagnostic(call, _message(module, call, route[-1]), fix)


def _message(module: Module, write: ast.AST, activation: Site) -> str:
    made = activation.module.brief(getattr(activation.node, "func", activation.node))
    return f"`{module.brief(write)}` edits the result that `{made}` saved, so the backward pass raises."


def _is_local(target: ast.expr) -> bool:
    while isinstance(target, ast.Subscript):
        target = target.value
    return isinstance(target, ast.Name | ast.Call)


def _raises(module: Module, write: ast.AST, trail: Trail[Site]) -> bool:
    """Whether the edit is made in a graph that a backward pass may go through."""
    facts = facts_at(module, write)
    if any("training" in test and not outcome for test, outcome in facts) or is_caught(module, write):
        return False
    activation = trail.ends[0]
    is_tensor = values_of(*activation).seen_as(Kind.TENSOR, Kind.UNKNOWN)
    if not is_tensor or runs_untracked(module, write) or (is_in_graph := is_tracked(*activation)) is False:
        return False
    route = trail.route_to(activation)
    # A helper need not return what it edits.
    paths = paths_from(activation if any(isinstance(step.node, ast.arg) for step in route) else route[0])
    is_in_layer = any(getattr(_function_of(step), "name", None) == "forward" for step in (route[0], activation))
    # An edit of the others always raised in training, so where it survives it is mostly in code for inference.
    if _is_relu(*activation):
        may_be_trained = is_in_layer or (is_in_graph and not is_maintained(module))
        return bool(paths.backward_calls or (paths.leaves_sight and may_be_trained))
    return bool(paths.backward_calls and is_in_graph and not facts)


def _is_relu(module: Module, call: ast.AST) -> bool:
    assert isinstance(call, ast.Call)
    layers = [node for _, node in final_layers(Site(module, call.func))]
    names = [last_name(getattr(node, "func", node)) for node in layers or [call]]
    return not {"relu", "relu_", "ReLU"}.isdisjoint(names)


def _repair(module: Module, write: ast.AST, trail: Trail[Site]) -> Fix:
    update = updates(module).get(write)
    is_hooked = _may_be_hooked(trail.route_to(trail.ends[0]))
    if update and not is_observed(module, update.variable, write, update.variable.id):
        return (Fix.unsafe if is_hooked else Fix.safe)(out_of_place(module, update))
    arrivals = dict.fromkeys(_arrival(trail.route_to(end)) for end in trail.ends)
    calls = [(home, node) for home, node in arrivals if isinstance(node, ast.Call)]
    is_copy = all(not sharing(*call) for call in calls)
    edits = [edit for home, call in calls for edit in _cloned(home, call, trail)]
    make = Fix.safe if is_copy and not is_hooked and not _may_miss(module, write, trail) else Fix.unsafe
    return make(edits) if len(calls) == len(arrivals) else MANUAL


def _cloned(module: Module, call: ast.Call, trail: Trail[Site]) -> list[Edit]:
    """After a loop that only runs layers in turn, one copy of the last result is enough, unless one of them edits."""
    match loop := module.parent(module.parent(call)):
        case ast.For(body=[ast.Assign([ast.Name(name)], value)], orelse=[]) if value is call:
            names = [node for home, node in trail.steps if home is module and isinstance(node, ast.Name)]
            is_read_inside = any(module.contains(loop, node) and not is_target(node) for node in names)
            if not is_read_inside and not any(input_editors(Site(module, call.func))):
                return insert_after(module, loop, f"{name} = {name}.clone()")
    return call_method(module, call, "clone")


def _may_miss(module: Module, write: ast.AST, trail: Trail[Site]) -> bool:
    """Whether it edits an item of a list that was sliced or reordered, where not every item is an activation."""
    match write:
        case ast.AugAssign(ast.Subscript(items)) if not is_old(module):
            starts = {step for step, before in trail.steps.items() if not before}
            has_others = bool(starts - {trail.route_to(end)[0] for end in trail.ends})
            is_copied = any(isinstance(node, ast.Subscript | ast.Call) for _, node in origins(Site(module, items)))
            return has_others and (is_copied or reversals(module, items) > 0)
    return False


def _may_be_hooked(route: list[Site]) -> bool:
    """Whether a forward hook may keep a layer's result and see the edit, in code that may never run `backward`."""
    module = route[-1].module
    if is_old(module) or not module.project.has_name(*_HOOKS):
        return False
    return any(_may_run_layer(*step) for step in route) and not paths_from(route[0]).backward_calls


def _may_run_layer(module: Module, node: ast.AST) -> bool:
    """Whether it makes a layer, or calls anything but a library's function or a view."""
    if not isinstance(node, ast.Call) or sharing(module, node):
        return False
    return not (qualified_name(module, node.func) and called_name(node).islower())


def _arrival(route: list[Site]) -> Site:
    """Where the tensor enters the outermost function that holds it. A clone there keeps every other name for it."""
    passed = [later for step, later in pairwise(route) if isinstance(step.node, ast.arg)]
    holder = _function_of([route[0], *passed][-1])
    return [step for step in route if _function_of(step) is holder][-1]


def _function_of(site: Site) -> ast.AST | None:
    return site.module.function_of(site.node)


def _inplace_flag(module: Module, call: ast.Call) -> ast.expr | None:
    name = last_name(call.func) or ""
    flag = inplace_flag(call, name) if name.islower() else argument(call, INPLACE_POSITIONS[name.lower()], "inplace")
    return flag if is_true(flag) and (qualified_name(module, call.func) or "").startswith("torch.nn.") else None
