"""What `forward` leaves for `backward` in a place that is written again before `backward` reads it."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from gradfix.analysis.functions import gradients_for, kept_for_backward
from gradfix.analysis.gradients import sources_of
from gradfix.analysis.memory import Alias, Birth, Mutation, mutations, sources
from gradfix.analysis.names import AutogradFunction, Method, meanings
from gradfix.analysis.syntax import (
    always_precedes,
    assigned_value,
    assignment_targets,
    binding_of,
    has_unpacking,
    is_name,
    is_target,
    last_name,
    same_code,
    walk,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.overwritten_tensors.overlaps import runs_twice_in_a_graph


def overwritten_buffers(function: AutogradFunction, forward: Method) -> Iterator[tuple[ast.expr, Mutation]]:
    """A global or class-level tensor that `forward` fills and keeps, where a second call comes before `backward`."""
    module = forward.module
    stores = [access for access in forward.context_attributes() if is_target(access)]
    saved = [given for call in forward.context_calls("save_for_backward") for given in call.args]
    for kept in (*stores, *saved):
        for buffer in _shared_buffers(forward, kept):
            mentions = [mention for mention in module.mentions(last_name(buffer) or "") if same_code(mention, buffer)]
            starts = [Alias(module, mention) for mention in mentions if module.contains(forward.node, mention)]
            edits = [edit for start in starts for edit in mutations(start) if edit.likely and _refills(edit)]
            is_read = edits and (kept in saved or kept_for_backward(function, [Alias(module, kept)]))
            if is_read and runs_twice_in_a_graph(function):
                yield buffer, edits[0]


def overwritten_variables(function: AutogradFunction, forward: Method) -> Iterator[ast.expr]:
    """A global or a class attribute in which `forward` leaves a tensor for `backward`, where two calls overlap."""
    module, backward = forward.module, function.backward
    stores = [part for part in walk(forward.node) if isinstance(part, ast.Name | ast.Attribute) and is_target(part)]
    for store in stores if backward and backward.module is module else ():
        assert backward
        if not _is_shared_variable(function, forward, store) or not (value := assigned_value(module, store)):
            continue
        reads = [read for read in module.mentions(last_name(store) or "") if module.contains(backward.node, read)]
        is_read = any(same_code(read, store) for read in reads) and not any(map(is_target, reads))
        is_per_call = module.parent(module.statement_of(store)) is forward.node
        if is_read and is_per_call and _comes_from_an_input(function, value) and runs_twice_in_a_graph(function):
            yield store


def _is_shared_variable(function: AutogradFunction, forward: Method, store: ast.Name | ast.Attribute) -> bool:
    if isinstance(store, ast.Attribute):
        return is_name(store.value, function.name)
    binding = binding_of(forward.module, store)
    return bool(binding and binding.scope is forward.module.tree)


def _comes_from_an_input(function: AutogradFunction, value: ast.expr) -> bool:
    steps = [step.node for step in sources_of(function.in_forward(value)).trail]
    compared = [name for step in steps if isinstance(step, ast.Compare) for name in walk(step)]
    trained = [parameter for parameter in function.inputs if gradients_for(function, parameter)]
    return any(parameter in steps or any(is_name(name, parameter.arg) for name in compared) for parameter in trained)


def replaced_saves(function: AutogradFunction, forward: Method) -> Iterator[ast.Call]:
    """A second `save_for_backward`, where `backward` unpacks more tensors than that one holds."""
    module, backward = forward.module, function.backward
    for first, second in pairwise(forward.context_calls("save_for_backward")):
        if backward and always_precedes(module, module.statement_of(first), second) and not has_unpacking(second):
            reads = backward.context_attributes("saved_tensors", "saved_variables")
            targets = [target for read in reads for target in assignment_targets(backward.module, read)]
            if any(isinstance(target, ast.Tuple) and len(target.elts) > len(second.args) for target in targets):
                yield second


def _shared_buffers(forward: Method, kept: ast.expr) -> list[ast.expr]:
    found = [source.route[0].node for source in sources(Alias(forward.module, kept)) if source.birth is Birth.OUTSIDE]
    return [node for node in dict.fromkeys(found) if isinstance(node, ast.expr) and meanings(forward.module, node)]


def _refills(edit: Mutation) -> bool:
    """Whether a tensor is written on every call, and not only when a cache is first filled."""
    if any(isinstance(above, ast.If | ast.Try) for above in edit.alias.module.ancestors(edit.node)):
        return False
    return isinstance(edit.write.node, ast.Call) or values_of(*edit.alias.site).seen_as(Kind.TENSOR, Kind.ARRAY)
