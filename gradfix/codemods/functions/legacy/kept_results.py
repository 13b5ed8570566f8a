"""Saves a result that a converted class kept on its context, where it would hold its own graph alive."""

import ast
from collections.abc import Iterator
from itertools import product

from gradfix.analysis.functions import harmful_edits, outputs
from gradfix.analysis.gradients import paths_from
from gradfix.analysis.graph import applications, origins
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions, subclasses
from gradfix.analysis.syntax import (
    Module,
    Site,
    assigned_value,
    body_of,
    code_statements,
    has_unpacking,
    integer,
    is_target,
    keyword,
    last_name,
    may_follow,
    reaching,
    unused_name,
    uses_after,
    visible_bindings,
)
from gradfix.codemods.rule import Diagnostic
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import Operand, expression, replace
from gradfix.rewrite.lists import add_arguments, set_elements
from gradfix.rewrite.statements import insert_at_start, insert_before, remove_statements


def kept_results(function: AutogradFunction) -> Iterator[Diagnostic]:
    """One result a round, since each changes what is saved."""
    forward, backward = function.forward, function.backward
    if not (forward and backward and function.owns(forward) and function.owns(backward)):
        return
    is_converted = function.adapter or forward.is_static
    if not is_converted or not function.module.project.draft(function.module.path).is_changed:
        return
    for store in stores_of_results(forward):
        if _is_never_read(function, store) and was_legacy(function):
            message = f"`{store.attr}` is a result that nothing reads, and on the context it would never be freed."
            removal = remove_statements(function.module, function.module.statement_of(store))
            yield Diagnostic(store, message, Fix.safe(removal))
            return
        edits = saved_instead(store, forward, backward)
        if edits and was_legacy(function) and not subclasses(function.cls) and not is_edited_later(function, forward):
            if is_needed_again(function, backward):
                return
            message = f"`{store.attr}` is a result, and on the context it would never be freed; save it for backward."
            yield Diagnostic(store, message, Fix.safe(edits))
            return


def _is_never_read(function: AutogradFunction, store: ast.Attribute) -> bool:
    module, methods = function.module, filter(None, (function.forward, function.backward))
    uses = [use for method in methods if method.context for use in uses_after(module, method.context)]
    if subclasses(function.cls) or not all(module.attribute_of(use) not in (None, "__dict__") for use in uses):
        return False
    statement = module.statement_of(store)
    if not (isinstance(statement, ast.Assign) and statement.targets == [store] and type(statement.value) is ast.Name):
        return False
    own = [access for access in module.attributes(store.attr) if module.contains(function.node, access)]
    is_unread = all(isinstance(module.parent(access), ast.Assign) and is_target(access) for access in own)
    return is_unread and not is_read_from_graph(module, store.attr)


def is_read_from_graph(module: Module, name: str) -> bool:
    """A result's `grad_fn` is the context."""
    readers = module.project.modules_mentioning("grad_fn")
    owners = [Site(reader, read.value) for reader in readers for read in reader.attributes(name)]
    return any(last_name(origin.node) == "grad_fn" for owner in owners for origin in origins(owner))


def was_legacy(function: AutogradFunction) -> bool:
    """A class that was static from the start is left to GF120."""
    found = function.module.project.as_found().module(function.module.path)
    namesakes = [old for old in autograd_functions(found) if old.name == function.name] if found else []
    return any(old.forward and not old.forward.is_static and not old.adapter for old in namesakes)


def is_edited_later(function: AutogradFunction, forward: Method) -> bool:
    """PyTorch refuses a saved tensor that was edited in place."""
    return any(harmful_edits(function, output) for output in outputs(forward))


def is_needed_again(function: AutogradFunction, backward: Method) -> bool:
    """A backward pass frees what was saved, but no attribute, so a second one works only as long as nothing is."""
    return not backward.context_attributes("saved_tensors", "saved_variables") and _may_be_passed_once_freed(function)


def _may_be_passed_once_freed(function: AutogradFunction) -> bool:
    """Whether a backward pass that frees the saved tensors may be followed by another through the same call."""
    for application in applications(function):
        paths = paths_from(application.site)
        for (module, first), (other, second) in product(paths.backward_calls, repeat=2):
            call = module.call_of(first) or first
            keeps = isinstance(call, ast.Call) and (keyword(call, "retain_graph") or keyword(call, "create_graph"))
            arrival = next((site.node for site in paths.trail if body_of(*site) is body_of(module, first)), None)
            if (
                not keeps
                and other is module
                and body_of(module, second) is body_of(module, first)
                and may_follow(module, first, second, arrival)
            ):
                return True
    return False


def stores_of_results(forward: Method) -> list[ast.Attribute]:
    module, last = forward.module, forward.node.body[-1]
    if forward.returns != [last] or not isinstance(last, ast.Return) or not last.value:
        return []
    results = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
    accesses = forward.context_attributes()
    found = []
    for store in filter(is_target, accesses):
        value = assigned_value(module, store)
        is_returned = any(
            (result in accesses and getattr(result, "attr", None) == store.attr) or _is_same(module, value, result)
            for result in results
        )
        is_input = value and any(isinstance(origin.node, ast.arg) for origin in origins(Site(module, value)))
        found += [store] if is_returned and not is_input else []
    return found


def _is_same(module: Module, first: ast.AST | None, second: ast.AST) -> bool:
    if not (isinstance(first, ast.Name) and isinstance(second, ast.Name) and first.id == second.id):
        return False
    return all(binding in reaching(module, second) for binding in reaching(module, first))


def saved_instead(store: ast.Attribute, forward: Method, backward: Method) -> list[Edit] | None:
    module, statement = forward.module, forward.module.statement_of(store)
    accesses, reads = forward.context_attributes(store.attr), backward.context_attributes(store.attr)
    uses = [use for method in (forward, backward) for use in uses_after(module, method.context)]
    # A helper that gets the context may read the attribute, or the saved tensors.
    if not reads or any(map(is_target, reads)) or not all(map(module.attribute_of, uses)):
        return None
    stores = [access for access in accesses if is_target(access)]
    if not any(module.statement_of(found) in forward.node.body for found in stores):
        return None
    value, removal = assigned_value(module, store), list[Edit]()
    name = unused_name(module, store.attr, forward.node)
    is_only_store = len(stores) == 1 and getattr(statement, "targets", None) == [store]
    if is_only_store and isinstance(value, ast.Name) and len(visible_bindings(module, value.id, value)) == 1:
        name, removal = value.id, remove_statements(module, statement)
        accesses.remove(store)
    local = unused_name(module, store.attr, backward.node)
    saving, loading = _save(forward, name), _load(forward, backward, local, reads)
    if not saving or not loading:
        return None
    renames = [replace(module, access, name) for access in accesses] + [replace(module, read, local) for read in reads]
    return [*saving, *removal, *loading, *(edit for edits in renames for edit in edits)]


def _save(forward: Method, name: str) -> list[Edit] | None:
    assert forward.context
    module, last, calls = forward.module, forward.node.body[-1], forward.context_calls("save_for_backward")
    if not calls:
        return insert_before(module, last, f"{forward.context.arg}.save_for_backward({name})")
    statement = module.statement_of(calls[0])
    if len(calls) > 1 or has_unpacking(calls[0]) or statement not in forward.node.body:
        return None
    if statement is forward.node.body[-2]:
        return add_arguments(module, calls[0], name)
    saved: list[Operand] = [*calls[0].args, name]
    for given in calls[0].args:
        bindings = visible_bindings(module, given.id, given) if isinstance(given, ast.Name) else []
        if not bindings or any(module.span(binding.node) > module.span(given) for binding in bindings):
            return None
    moved = expression(module, "{}({})".format("{}", ", ".join(["{}"] * len(saved))), calls[0].func, *saved)
    return remove_statements(module, statement) + insert_before(module, last, moved)


def _load(forward: Method, backward: Method, name: str, reads: list[ast.Attribute]) -> list[Edit] | None:
    assert backward.context
    module, loads = backward.module, backward.context_attributes("saved_tensors", "saved_variables")
    tensors = f"{backward.context.arg}.saved_tensors"
    if all(_is_indexed_from_start(module, load) for load in loads):
        is_alone = not forward.context_calls("save_for_backward")
        return insert_at_start(module, backward.node, f"{name}, = {tensors}" if is_alone else f"{name} = {tensors}[-1]")
    match loads, unpacking := module.parent(loads[0]):
        case [_], ast.Assign([ast.Tuple(items) as targets]) if unpacking in code_statements(backward.node):
            is_first = all(module.span(read) > module.span(unpacking) for read in reads)
            return set_elements(module, targets, [*items, name]) if is_first else None
    return None


def _is_indexed_from_start(module: Module, tensors: ast.Attribute) -> bool:
    index = integer(getattr(module.parent(tensors), "slice", None))
    return index is not None and index >= 0
