"""GF131. An in-place edit of a result that its own backward pass reads."""

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gradfix.analysis.age import is_caught, is_maintained, is_old
from gradfix.analysis.gradients import is_tracked, paths_from, runs_untracked
from gradfix.analysis.graph import (
    Mark,
    Trail,
    arguments_for,
    callees,
    classes_of,
    comes_from,
    destinations,
    direct_sources,
    follow,
    key_of,
    members,
    origins,
    packed_from,
    possible_callees,
    results_of,
    returned_values,
)
from gradfix.analysis.memory import (
    INPLACE_POSITIONS,
    Link,
    inplace_flag,
    input_editors,
    is_observed,
    layers_in,
    sharing,
    updates,
)
from gradfix.analysis.names import external_bases, find_member, is_nn_module, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    called_name,
    calls_at,
    facts_at,
    integer,
    is_target,
    is_true,
    last_name,
    mentions_like,
    reaching,
    walk,
)
from gradfix.analysis.torch_ops import KEEP_THEIR_RESULT, as_operation
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.codemods.autograd._writes import writes
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import call_method, replace
from gradfix.rewrite.copies import out_of_place
from gradfix.rewrite.statements import insert_after

_LAYERS = ("ReLU", "Sigmoid", "Tanh", "Softmax", "LogSoftmax")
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
            (_is_local(target) or _stored_before(module, target))
            and (trail := _to_activation(module, target, write)).ends
            and _raises(module, write, trail)
        ):
            yield Diagnostic(write, _message(module, write, trail.ends[0]), _repair(module, write, trail))
    for call in module.calls(*_DROPOUTS):
        if (flag := _inplace_flag(module, call)) and (route := _route_to_activation(module, call)):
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


def _stored_before(module: Module, attribute: ast.expr) -> ast.expr | None:
    """What the statement before this one gave an attribute. Other stores are not followed."""
    if not isinstance(attribute, ast.Attribute):
        return None
    block, index = module.place_of(module.statement_of(attribute))
    match block[index - 1] if index else None:
        case ast.Assign([ast.Attribute(_, name) as target], value) if name == attribute.attr:
            return value if ast.unparse(target) == ast.unparse(attribute) else None
    return None


def _to_activation(module: Module, tensor: ast.expr, write: ast.AST | None = None) -> Trail[Site]:
    starts = [binding.node for binding in reaching(module, tensor)] if isinstance(tensor, ast.Name) else [tensor]
    starts = [stored] if (stored := _stored_before(module, tensor)) else starts
    # `features[i] += x` edits an item of a list, where `features[i] = x` only replaces it.
    if isinstance(write, ast.AugAssign) and write.target is module.parent(tensor):
        may_be_list = any(packed_from(*origin, (None,)) is not None for origin in origins(Site(module, tensor)))
        key = None if _reversals(module, tensor) else key_of(getattr(write.target, "slice", None))
        items = comes_from(Site(module, tensor), slots=(key,)).ends if may_be_list else []
        starts = [item.node for item in items if item.module is module and not item.slots] or starts
    return follow([Site(module, start) for start in starts], _same_memory)


def _reversals(module: Module, items: ast.expr) -> int:
    """How many times the function calls `reverse()` on a list."""
    mentions = mentions_like(module, items) if "reverse" in module.words else []
    return sum(module.method_call(mention, "reverse") is not None for mention in mentions)


def _same_memory(site: Site) -> Sequence[Site | Mark]:
    module, node = site
    if isinstance(node, ast.Name | ast.IfExp):
        return direct_sources(site)
    if isinstance(node, ast.arg):
        return [given for given in arguments_for(site) if not runs_untracked(*given)]
    if isinstance(node, ast.Call) and _saves_result(module, node):
        return [Mark.END]
    if step := sharing(module, node):
        return [Site(module, step.operand)] if step.link <= Link.VIEW and step.likely else []
    if not isinstance(node, ast.Call) or qualified_name(module, node.func):
        return []
    results = [
        result for helper in possible_callees(module, node) if not helper.applies for result in results_of(helper)
    ]
    return results or [result for layer in _final_layers(Site(module, node.func)) for result in _results_of_own(layer)]


def _saves_result(module: Module, call: ast.Call) -> bool:
    operation = as_operation(module, call)
    is_function = (
        operation and operation.name.removesuffix("_") in KEEP_THEIR_RESULT and not possible_callees(module, call)
    )
    made = [] if qualified_name(module, call.func) else _final_layers(Site(module, call.func))
    # In code that runs today, a ReLU among several choices may be one that is never taken.
    return (any if is_old(module) else all)(map(_is_saving_layer, made)) if made else bool(is_function)


def _final_layers(model: Site) -> list[Site]:
    """The constructions of the layers that may give a model's result, through factories, lists and stacks."""

    def inner(site: Site) -> Sequence[Site | Mark]:
        module, node = site
        if not isinstance(node, ast.Call):
            ends = [end.site for end in comes_from(site, _listed).ends if not end.slots]
            return [Mark.END] if qualified_name(*site) else [end for end in ends if _may_be_layer(*end)]
        if qualified_name(module, node.func) == "torch.nn.Sequential":
            return [Site(module, last) for last in _last_layer(module, node)] or [Mark.END]
        made = [result for factory in callees(module, node) for result in results_of(factory)]
        return made or _last_of_subclass(site) or [Mark.END]

    return follow([model], inner).ends


def _may_be_layer(module: Module, node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or bool(qualified_name(module, node))


def _last_of_subclass(layer: Site) -> list[Site]:
    """The last layer that a subclass of `Sequential` hands to the constructor of its base."""
    stacks = [cls for cls in classes_of(layer) if "torch.nn.Sequential" in external_bases(cls)]
    return [
        Site(cls.module, last)
        for cls in stacks
        if not find_member(cls, "forward") and "add_module" not in map(last_name, walk(cls.node))
        for call in cls.module.calls("__init__")
        if cls.module.contains(cls.node, call)
        for last in _last_layer(cls.module, call)
    ]


def _results_of_own(layer: Site) -> list[Site]:
    """In code that may run today, a layer with a choice may have been made without its activation."""
    forwards = [forward for cls in classes_of(layer) if is_nn_module(cls) and (forward := find_member(cls, "forward"))]
    return [
        value
        for home, forward in forwards
        if isinstance(forward, FunctionNode)
        and (is_old(home) or not any(isinstance(node, ast.If | ast.IfExp) for node in walk(forward)))
        for value in returned_values(Site(home, forward))
    ]


def _listed(module: Module, node: ast.AST) -> ast.AST | None:
    return argument(node, 0) if isinstance(node, ast.Call) and last_name(node.func) == "ModuleList" else None


def _is_saving_layer(layer: Site) -> bool:
    name = qualified_name(layer.module, getattr(layer.node, "func", layer.node)) or ""
    saving = _LAYERS if isinstance(layer.node, ast.Call) else KEEP_THEIR_RESULT
    return name.startswith("torch.") and name.rpartition(".")[2] in saving


def _last_layer(module: Module, stack: ast.Call) -> Sequence[ast.AST]:
    """Of a list that is built up, it is the one that is written last, or first if reversed, if that is always added."""
    if not stack.args or not isinstance(listed := stack.args[-1], ast.Starred):
        return layers_in(module, stack)[-1:]
    layers = members(Site(module, listed.value))
    if any(_function_of(layer) is not module.function_of(stack) for layer in layers):
        return []
    written = (layer.node for layer in layers if layer.module is module)
    last = sorted(written, key=module.span, reverse=_is_reversed(module, listed.value))[-1:]
    appended = [layer for layer in last if last_name(getattr(module.parent(layer), "func", layer)) != "insert"]
    return [layer for layer in appended if facts_at(module, layer) <= facts_at(module, stack)]


def _is_reversed(module: Module, layers: ast.expr) -> bool:
    steps = [step.node for step in comes_from(Site(module, layers), slots=(None,)).steps if step.slots]
    copies = [node for node in steps if called_name(node) == "reversed" or integer(_step_of_slice(node)) == -1]
    return (len(copies) + _reversals(module, layers)) % 2 == 1


def _step_of_slice(node: ast.AST) -> ast.expr | None:
    return node.slice.step if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) else None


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
    layers = [node for _, node in _final_layers(Site(module, call.func))]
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
            return has_others and (is_copied or _reversals(module, items) > 0)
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


def _route_to_activation(module: Module, dropout: ast.Call) -> list[Site]:
    """Back to what saved the input of a dropout, which is called as a function or a layer, or is listed after it."""
    calls = [Site(module, dropout)]
    if not (last_name(dropout.func) or "").islower():
        stacks = [
            stack for stack in module.calls("Sequential") if module.function_of(stack) is module.function_of(dropout)
        ]
        for before, layer in (pair for stack in stacks for pair in pairwise(layers_in(module, stack))):
            made = _final_layers(Site(module, before)) if layer is dropout else []
            if made and all(map(_is_saving_layer, made)):
                return [Site(module, before)]
        calls = [Site(*call) for call in calls_at(destinations(Site(module, dropout)))]
    inputs = [(home, call.args[0]) for home, call in calls if isinstance(call, ast.Call) and call.args]
    trails = [_to_activation(home, given) for home, given in inputs if not runs_untracked(home, given)]
    return next((trail.route_to(end) for trail in trails for end in trail.ends if is_tracked(*end) is not False), [])
