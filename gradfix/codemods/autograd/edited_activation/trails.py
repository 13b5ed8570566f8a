"""Follows an edited tensor back to the operation that saved it as its result."""

import ast
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from gradfix.analysis.age import is_old
from gradfix.analysis.gradients import is_tracked, runs_untracked
from gradfix.analysis.graph import (
    Mark,
    Trail,
    arguments_for,
    classes_of,
    comes_from,
    destinations,
    direct_sources,
    follow,
    key_of,
    origins,
    packed_from,
    possible_callees,
    results_of,
    returned_values,
)
from gradfix.analysis.memory import (
    Link,
    layers_in,
    sharing,
)
from gradfix.analysis.names import find_member, is_nn_module, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    calls_at,
    last_name,
    reaching,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import KEEP_THEIR_RESULT, as_operation
from gradfix.codemods.autograd.edited_activation.layers import final_layers, is_saving_layer, layers_before, reversals


def to_activation(module: Module, tensor: ast.expr, write: ast.AST | None = None) -> Trail[Site]:
    starts = [binding.node for binding in reaching(module, tensor)] if isinstance(tensor, ast.Name) else [tensor]
    starts = [stored] if (stored := stored_before(module, tensor)) else starts
    # `features[i] += x` edits an item of a list, where `features[i] = x` only replaces it.
    if isinstance(write, ast.AugAssign) and write.target is module.parent(tensor):
        may_be_list = any(packed_from(*origin, (None,)) is not None for origin in origins(Site(module, tensor)))
        key = None if reversals(module, tensor) else key_of(getattr(write.target, "slice", None))
        items = comes_from(Site(module, tensor), slots=(key,)).ends if may_be_list else []
        starts = [item.node for item in items if item.module is module and not item.slots] or starts
    return follow([Site(module, start) for start in starts], partial(_same_memory, write))


def stored_before(module: Module, attribute: ast.expr) -> ast.expr | None:
    """What the statement before this one gave an attribute. Other stores are not followed."""
    if not isinstance(attribute, ast.Attribute):
        return None
    block, index = module.place_of(module.statement_of(attribute))
    match block[index - 1] if index else None:
        case ast.Assign([ast.Attribute(_, name) as target], value) if name == attribute.attr:
            return value if same_code(target, attribute) else None
    return None


def _same_memory(write: ast.AST | None, site: Site) -> Sequence[Site | Mark]:
    module, node = site
    if isinstance(node, ast.Name | ast.IfExp):
        return direct_sources(site)
    if isinstance(node, ast.arg):
        return [given for given in arguments_for(site) if not runs_untracked(*given)]
    if isinstance(node, ast.Call) and _saves_result(module, node, write):
        return [Mark.END]
    if step := sharing(module, node):
        return [Site(module, step.operand)] if step.link <= Link.VIEW and step.likely else []
    if not isinstance(node, ast.Call) or qualified_name(module, node.func):
        return []
    results = [
        result for helper in possible_callees(module, node) if not helper.applies for result in results_of(helper)
    ]
    return results or [result for layer in final_layers(Site(module, node.func)) for result in _results_of_own(layer)]


def _saves_result(module: Module, call: ast.Call, write: ast.AST | None) -> bool:
    operation = as_operation(module, call)
    is_function = (
        operation and operation.name.removesuffix("_") in KEEP_THEIR_RESULT and not possible_callees(module, call)
    )
    made = [] if qualified_name(module, call.func) else final_layers(Site(module, call.func))
    if not any(map(is_saving_layer, made)):
        return not made and bool(is_function)
    # In code that runs today, a ReLU among several choices may be one that is never taken.
    return len(made) == 1 or is_old(module) or all(map(is_saving_layer, layers_before(module, call, write) or made))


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


def route_to_activation(module: Module, dropout: ast.Call) -> list[Site]:
    """Back to what saved the input of a dropout, which is called as a function or a layer, or is listed after it."""
    calls = [Site(module, dropout)]
    if not (last_name(dropout.func) or "").islower():
        stacks = [
            stack for stack in module.calls("Sequential") if module.function_of(stack) is module.function_of(dropout)
        ]
        for before, layer in (pair for stack in stacks for pair in pairwise(layers_in(module, stack))):
            made = final_layers(Site(module, before)) if layer is dropout else []
            if made and all(map(is_saving_layer, made)):
                return [Site(module, before)]
        calls = [Site(*call) for call in calls_at(destinations(Site(module, dropout)))]
    inputs = [(home, call.args[0]) for home, call in calls if isinstance(call, ast.Call) and call.args]
    trails = [to_activation(home, given) for home, given in inputs if not runs_untracked(home, given)]
    return next((trail.route_to(end) for trail in trails for end in trail.ends if is_tracked(*end) is not False), [])
