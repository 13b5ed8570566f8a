"""Merges a constructor into `forward`: its parameters join the inputs, and its statements run first."""

import ast

from gradfix.analysis.functions import class_uses, own_methods
from gradfix.analysis.names import AutogradFunction, Method, find_member, subclasses
from gradfix.analysis.syntax import (
    all_parameters,
    bindings_in,
    default_of,
    has_unpacking,
    scope_of,
    unused_name,
    uses_after,
    visible_bindings,
    walk,
)
from gradfix.analysis.torch_ops import OPERATIONS
from gradfix.codemods.functions.legacy.common import Unfit, inplace_flag
from gradfix.codemods.functions.legacy.constructor import Constructor
from gradfix.codemods.functions.legacy.gradients import pad_gradients
from gradfix.codemods.functions.legacy.state import inherited_calls, receiver, self_accesses
from gradfix.model import Edit
from gradfix.rewrite.code import Operand, rename
from gradfix.rewrite.lines import starts_line
from gradfix.rewrite.lists import moved_parameter, set_parameters
from gradfix.rewrite.statements import Statement, assignment, comment, insert_at_start, moved_statement


def leads(function: AutogradFunction) -> bool:
    """Whether the constructor's arguments go first. Behind optional inputs they would land in the wrong slots."""
    forward = function.forward
    return bool(forward and (forward.node.args.defaults or forward.node.args.vararg))


def merge_into_forward(constructor: Constructor, context: str) -> list[Edit]:
    function, module, parameters = constructor.function, constructor.module, constructor.parameters
    forward, lead = _require_mergeable(constructor), leads(function)
    edits = _avoid_collisions(constructor, forward)
    if prologue := _prologue(constructor, forward, context):
        edits += insert_at_start(module, forward.node, *prologue)
    if not parameters:
        return edits
    _require_fit_arguments(constructor, forward)
    added = [moved_parameter(module, constructor.node, parameter, with_default=not lead) for parameter in parameters]
    first, *inputs = all_parameters(forward.node)
    signature: list[Operand] = [first, *added, *inputs] if lead else [first, *inputs, *added]
    edits += set_parameters(module, forward.node, signature)
    return edits + (pad_gradients(forward, function.backward, len(parameters), lead) if function.backward else [])


def _require_mergeable(constructor: Constructor) -> Method:
    function, module, node = constructor.function, constructor.module, constructor.node
    forward, methods = function.forward, [method for method in (function.forward, function.backward) if method]
    is_inherited = subclasses(function.cls) or find_member(function.cls, "__init__", skip_own=True)
    if not forward or is_inherited or not all(map(function.owns, methods)):
        raise Unfit("its constructor is part of a class hierarchy")
    for method in (node, forward.node):
        arguments = method.args
        if arguments.kwarg or arguments.kwonlyargs or arguments.posonlyargs or (arguments.vararg and method is node):
            raise Unfit(f"`{method.name}` takes more than positional parameters")
    if (
        node.decorator_list
        or any(not method.context or method.instance for method in methods)
        or any(isinstance(inner, ast.Return | ast.Global | ast.Nonlocal) for inner in walk(node))
        or len(inherited_calls(module, node)) > sum(bool(constructor.base_call(statement)) for statement in node.body)
        or not starts_line(module, forward.node.body[0])
    ):
        raise Unfit("its constructor cannot be merged into `forward`")
    return forward


def _require_fit_arguments(constructor: Constructor, forward: Method) -> None:
    if any(_is_treated_as_tensor(constructor, parameter) for parameter in constructor.parameters):
        raise Unfit("its constructor takes a tensor, which must stay outside the graph")
    needed = len(forward.parameters) + sum(
        not default_of(constructor.node, parameter) for parameter in constructor.parameters
    )
    for use in class_uses(constructor.function.cls).applied:
        call = use.module.call_of(use.module.parent(use.node))
        if leads(constructor.function) or not call or has_unpacking(call) or len(call.args) < needed:
            raise Unfit(f"`apply` at {use.where} has no place for the constructor's arguments")


def _is_treated_as_tensor(constructor: Constructor, parameter: ast.arg) -> bool:
    module = constructor.module
    uses = uses_after(module, parameter)
    copying = [statement for statement in constructor.work() if getattr(statement, "value", None) in uses]
    copies = {name for statement in copying for name in constructor.attributes_set_by(statement)}
    accesses = [access for method in own_methods(constructor.function.cls) for access in self_accesses(module, method)]
    reads = [access for access in accesses if access.attr in copies]
    return any(module.attribute_of(use) in OPERATIONS for use in (*uses, *reads))


def _avoid_collisions(constructor: Constructor, forward: Method) -> list[Edit]:
    """Rename the constructor's variables where `forward` means something else by their names."""
    module, node, cls = constructor.module, constructor.node, constructor.function.node
    _require_same_globals(constructor, forward)
    read = {node.id for node in walk(forward.node) if isinstance(node, ast.Name)}
    outer = {name for name in read if not bindings_in(module, forward.node, name)}
    edits = []
    for name in sorted(outer | {parameter.arg for parameter in all_parameters(forward.node)}):
        bindings = bindings_in(module, node, name)
        if not bindings or bindings[0].node is receiver(node):
            continue
        if not all(isinstance(binding.node, ast.arg | ast.Name) for binding in bindings):
            raise Unfit(f"`{name}` means one thing in its constructor and another in `forward`")
        places: list[ast.arg | ast.Name] = [parameter for parameter in all_parameters(node) if parameter.arg == name]
        places += [alias for alias in module.names(name) if visible_bindings(module, name, alias) == bindings]
        edits += [edit for place in places for edit in rename(module, place, unused_name(module, name, cls))]
    return edits


def _require_same_globals(constructor: Constructor, forward: Method) -> None:
    module, cls = constructor.module, constructor.function.node
    for name in (node for node in walk(constructor.node) if isinstance(node, ast.Name)):
        scopes = [binding.scope for binding in visible_bindings(module, name.id, name)]
        if scope_of(module, name) is cls:
            if cls in scopes:
                raise Unfit(f"a default of its constructor reads `{name.id}` from the class")
        elif not (scopes and module.contains(constructor.node, scopes[0])) and bindings_in(
            module, forward.node, name.id
        ):
            raise Unfit(f"`{name.id}` means one thing in its constructor and another in `forward`")


def _prologue(constructor: Constructor, forward: Method, context: str) -> list[Statement]:
    module, docstring = constructor.module, ast.get_docstring(constructor.node)
    statements: list[Statement] = [comment(docstring)] if docstring else []
    for statement in constructor.node.body:
        if (call := constructor.base_call(statement)) and (flag := inplace_flag(constructor.function, call)):
            statements.append(assignment(module, f"{context}.inplace", "{}", flag))
        elif statement in constructor.work() and not constructor.is_placeholder(statement):
            statements.append(moved_statement(module, statement, forward.node.body[0]))
    return statements
