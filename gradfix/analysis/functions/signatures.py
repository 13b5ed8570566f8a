"""What autograd passes to a Function's `backward`, and what it expects back."""

import ast
from typing import NamedTuple

from gradfix.analysis.functions.contexts import context_from, saving_parameters, with_subclasses
from gradfix.analysis.functions.results import SINGLE, result_lengths
from gradfix.analysis.functions.stubs import is_stub, only_raises
from gradfix.analysis.gradients import may_be_differentiated, paths_from, records_no_graph
from gradfix.analysis.graph import Invocation, applications, only_runs_as_plain_code, origins
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Module, Site, default_of, has_unpacking, is_none, last_name
from gradfix.analysis.values import Kind, values_of

_TRANSPARENT_DECORATORS = frozenset({
    "staticmethod", "classmethod", "once_differentiable", "custom_fwd", "custom_bwd", "no_grad", "enable_grad",
    "override", "autocast",
})  # fmt: skip


class Inputs(NamedTuple):
    """What one call of `apply` passes, in the order of `forward`'s parameters. With `is_open`, there may be more."""

    values: tuple[Site, ...]
    is_open: bool = False
    is_seen: bool = True


def has_plain_signature(method: Method) -> bool:
    """Whether no decorator may change what the method takes or returns."""
    decorators = [
        decorator.func if isinstance(decorator, ast.Call) else decorator for decorator in method.node.decorator_list
    ]
    return all(last_name(decorator) in _TRANSPARENT_DECORATORS for decorator in decorators)


def users_of_backward(owner: AutogradFunction) -> list[AutogradFunction]:
    """The class and those subclasses that pair the `backward` written in it with a real `forward`."""
    backward = owner.backward
    if not backward or not owner.owns(backward) or not has_plain_signature(backward) or only_raises(backward.node):
        return []
    family = [
        relative for relative in with_subclasses(owner) if relative.backward and relative.backward.node is backward.node
    ]
    return [
        relative
        for relative in family
        if relative.forward and has_plain_signature(relative.forward) and not is_stub(relative.forward.node)
    ]


def _gives_only_none(backward: Method) -> bool:
    values = [statement.value for statement in backward.returns]
    return bool(values) and all(isinstance(value, ast.Tuple) and all(map(is_none, value.elts)) for value in values)


def may_run_backward(function: AutogradFunction) -> bool:
    """For a stub, that takes a backward pass in sight. This follows every result, so ask it last."""
    assert function.backward
    if _has_no_gradient(function):
        return False
    calls = _own_applications(function)
    if is_stub(function.backward.node) or _gives_only_none(function.backward):
        return any(
            paths_from(Site(invocation.module, invocation.call)).backward_calls for invocation in _differentiated(calls)
        )
    return bool(_differentiated(calls)) if calls else not (only_runs_as_plain_code(function) or _is_base(function))


def _is_base(function: AutogradFunction) -> bool:
    """Whether subclasses bring their own `forward`, so that this one may be only their helper."""
    return any(subclass.owns(subclass.forward) for subclass in with_subclasses(function)[1:])


def _own_applications(function: AutogradFunction) -> list[Invocation]:
    return [
        application
        for application in applications(function)
        if application.applies and application.applies.cls == function.cls
    ]


def _differentiated(calls: list[Invocation]) -> list[Invocation]:
    sites = [(call, Site(call.module, call.call)) for call in calls]
    return [invocation for invocation, site in sites if not records_no_graph(site) and may_be_differentiated(site)]


def _has_no_gradient(function: AutogradFunction) -> bool:
    outputs = output_tuples(function)
    return bool(outputs) and all(is_marked_non_differentiable(function, site) for group in outputs for site in group)


def output_tuples(function: AutogradFunction) -> list[list[Site]]:
    """The results of each `return` of `forward`, as far as they are written out."""
    assert function.forward
    module = function.forward.module
    values = [statement.value for statement in function.forward.returns if statement.value]
    return [
        [Site(module, item) for item in (value.elts if isinstance(value, ast.Tuple) else [value])] for value in values
    ]


def is_marked_non_differentiable(function: AutogradFunction, output: Site) -> bool:
    marks = context_from(saving_parameters(function)).named("mark_non_differentiable")
    calls = [(module, call) for module, node in marks if (call := module.call_of(node))]
    marked = {origin for module, call in calls for given in call.args for origin in origins(Site(module, given))}
    return marked.issuperset(origins(output))


def output_counts(function: AutogradFunction) -> set[int]:
    """The numbers of results that `forward` is known to return."""
    assert function.forward
    module = function.forward.module
    lengths = [
        result_lengths(Site(module, statement.value)) for statement in function.forward.returns if statement.value
    ]
    return {
        1 if length == SINGLE else length for group in lengths for length in group if length == SINGLE or length > 0
    }


def takes_gradients(backward: Method, count: int) -> bool:
    arguments = backward.node.args
    required = [parameter for parameter in backward.parameters if not default_of(backward.node, parameter)]
    fits = count <= len(backward.parameters) or arguments.vararg is not None
    return fits and count >= len(required) and None not in arguments.kw_defaults


def inputs_of(function: AutogradFunction) -> list[Inputs]:
    """The inputs of each differentiated call. With none in sight, the parameters that every call must fill."""
    forward = function.forward
    assert forward
    calls = _differentiated(_own_applications(function))
    required = [
        parameter
        for parameter in forward.parameters
        if function.setup_context or not default_of(forward.node, parameter)
    ]
    is_open = len(required) < len(forward.parameters) or forward.node.args.vararg is not None
    declared = Inputs(tuple(Site(forward.module, parameter) for parameter in required), is_open, is_seen=False)
    return [declared if has_unpacking(call.call) else _passed(function, call) for call in calls] or [declared]


def _passed(function: AutogradFunction, invocation: Invocation) -> Inputs:
    forward, values = function.forward, []
    assert forward
    for parameter in forward.parameters:
        if value := invocation.argument_for(parameter):
            values.append(Site(invocation.module, value))
        elif function.setup_context and (default := default_of(forward.node, parameter)):
            values.append(Site(forward.module, default))
    extra = invocation.call.args[len(forward.parameters) :]
    return Inputs((*values, *(Site(invocation.module, part) for part in extra)))


def input_name(function: AutogradFunction, position: int) -> str:
    """A parameter of `forward`, for a message."""
    parameters = function.forward.parameters if function.forward else ()
    return f"`{parameters[position].arg}`" if position < len(parameters) else f"argument {position + 1}"


def returned_items(module: Module, value: ast.expr) -> list[list[Site]]:
    """The gradients in each tuple, or single value, that a returned expression is seen to be."""
    found = []
    for origin in origins(Site(module, value)):
        lengths = result_lengths(origin)
        if isinstance(origin.node, ast.Tuple) and min(lengths) >= 0:
            found.append([Site(origin.module, item) for item in origin.node.elts])
        elif lengths == {SINGLE}:
            found.append([origin])
    return found


def never_has_gradient(function: AutogradFunction, position: int) -> bool:
    """Whether every `return` of `backward` gives None for the input at this position."""
    if not function.backward:
        return False
    module = function.backward.module
    groups = [returned_items(module, statement.value) for statement in function.backward.returns if statement.value]
    items = [items[position:][:1] for group in groups for items in group]
    return all(groups) and all(item and values_of(*item[0]).certainly(Kind.NONE) for item in items)
