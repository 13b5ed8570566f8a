"""What autograd passes to a Function's `backward`, and what it expects back."""

import ast
from typing import NamedTuple

from gradfix.analysis.functions.contexts import context_calls, with_subclasses
from gradfix.analysis.functions.results import SINGLE, result_lengths
from gradfix.analysis.functions.stubs import is_stub, only_raises
from gradfix.analysis.gradients import may_be_differentiated, paths_from, records_no_graph
from gradfix.analysis.graph import Invocation, applications, only_runs_as_plain_code, origins
from gradfix.analysis.names import AutogradFunction, Method, is_wrapped
from gradfix.analysis.syntax import Site, default_of, has_unpacking, is_none
from gradfix.analysis.values import Kind, values_of


class Inputs(NamedTuple):
    """What one call of `apply` passes, in the order of `forward`'s parameters. With `is_open`, there may be more."""

    values: tuple[Site, ...]
    is_open: bool = False


def has_plain_signature(method: Method) -> bool:
    """Whether no decorator may change what the method takes or returns."""
    return not is_wrapped(*method.site, may_cast=True)


def users_of_backward(owner: AutogradFunction) -> list[AutogradFunction]:
    """The class and those subclasses that pair the `backward` written in it with a real `forward`."""
    backward = owner.backward
    if not backward or not owner.owns(backward) or not has_plain_signature(backward) or only_raises(backward.node):
        return []
    heirs = [heir for heir in with_subclasses(owner) if heir.backward and heir.backward.node is backward.node]
    return [heir for heir in heirs if (own := heir.forward) and has_plain_signature(own) and not is_stub(own.node)]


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
        return any(paths_from(call.site).backward_calls for call in _differentiated(calls))
    return bool(_differentiated(calls)) if calls else not (only_runs_as_plain_code(function) or _is_base(function))


def _is_base(function: AutogradFunction) -> bool:
    """Whether subclasses bring their own `forward`, so that this one may be only their helper."""
    return any(subclass.owns(subclass.forward) for subclass in with_subclasses(function)[1:])


def _own_applications(function: AutogradFunction) -> list[Invocation]:
    return [call for call in applications(function) if call.applies and call.applies.cls == function.cls]


def _differentiated(calls: list[Invocation]) -> list[Invocation]:
    return [call for call in calls if not records_no_graph(call.site) and may_be_differentiated(call.site)]


def _has_no_gradient(function: AutogradFunction) -> bool:
    outputs = output_tuples(function)
    return bool(outputs) and all(is_marked_non_differentiable(function, site) for group in outputs for site in group)


def output_tuples(function: AutogradFunction) -> list[list[Site]]:
    """The results of each `return` of `forward`, as far as they are written out."""
    assert function.forward
    results = [value.elts if isinstance(value, ast.Tuple) else [value] for _, value in function.forward.results]
    return [list(map(function.in_forward, items)) for items in results]


def is_marked_non_differentiable(function: AutogradFunction, output: Site) -> bool:
    calls = context_calls(function, "mark_non_differentiable")
    marked = {origin for module, call in calls for given in call.args for origin in origins(Site(module, given))}
    return marked.issuperset(origins(output))


def output_counts(function: AutogradFunction) -> set[int]:
    """The numbers of results that `forward` is known to return."""
    assert function.forward
    lengths = {length for result in function.forward.results for length in result_lengths(result)}
    return {1 if length == SINGLE else length for length in lengths if length == SINGLE or length > 0}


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
    required = [name for name in forward.parameters if function.setup_context or not default_of(forward.node, name)]
    is_open = len(required) < len(forward.parameters) or forward.node.args.vararg is not None
    declared = Inputs(tuple(Site(forward.module, parameter) for parameter in required), is_open)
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
    return f"`{function.inputs[position].arg}`" if position < len(function.inputs) else f"argument {position + 1}"


def returned_items(value: Site) -> list[list[Site]]:
    """The gradients in each tuple, or single value, that a returned expression is seen to be."""
    found = []
    for origin in origins(value):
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
    groups = list(map(returned_items, function.backward.results))
    items = [items[position:][:1] for group in groups for items in group]
    return all(groups) and all(item and values_of(*item[0]).certainly(Kind.NONE) for item in items)
