"""What is wrong with the gradients that a `backward` returns."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gradfix.analysis.functions import (
    LIST,
    NONE,
    SINGLE,
    Inputs,
    inputs_of,
    is_never_tensor,
    may_run_backward,
    result_lengths,
    returned_items,
    users_of_backward,
)
from gradfix.analysis.graph import origins
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Site, default_of, falls_through, is_none, last_name, uses_after, walk
from gradfix.analysis.values import Kind, values_of


class Problem(Enum):
    NO_RETURN = auto()
    LIST = auto()
    TOO_FEW = auto()
    TOO_MANY = auto()
    FOR_NON_TENSOR = auto()


class Fault(NamedTuple):
    """`number` is how many gradients are returned if they are too few, and otherwise the position at fault."""

    problem: Problem
    node: ast.AST
    function: AutogradFunction
    calls: list[Inputs]
    number: int = 0


def gradient_faults(owner: AutogradFunction) -> list[Fault]:
    """The faults of the `backward` that is written in this class, one at most for each place."""
    faults: dict[ast.AST, Fault] = {}
    for function in users_of_backward(owner):
        assert function.backward
        if _is_plainly_right(function, function.backward) or not may_run_backward(function):
            continue
        for fault in _faults(function, function.backward, inputs_of(function)):
            faults.setdefault(fault.node, fault)
    return list(faults.values())


def _is_plainly_right(function: AutogradFunction, backward: Method) -> bool:
    """Whether the class alone shows that the gradients fit any call, which spares the search for calls."""
    forward, values = function.forward, backward.results
    assert forward
    if len(values) != len(backward.returns) or not values or _forgets_to_return(backward.node.body):
        return False
    if any(LIST in result_lengths(value) for value in values):
        return False
    counts = {count for statement in backward.returns for count in _counts(backward, statement) if count is not None}
    if counts and (forward.node.args.vararg or min(counts) < len(forward.parameters)):
        return False
    groups = [items for value in values for items in returned_items(value)]
    return all(
        _is_used_as_tensor(forward, position) or not _is_never_none(backward, item)
        for items in groups
        for position, item in enumerate(items)
    )


def _is_used_as_tensor(forward: Method, position: int) -> bool:
    if position >= len(forward.parameters) or default_of(forward.node, parameter := forward.parameters[position]):
        return False
    parents = [forward.module.parent(use) for use in uses_after(forward.module, parameter)]
    may_be_none = any(isinstance(parent, ast.Compare) and is_none(parent.comparators[0]) for parent in parents)
    return any(isinstance(parent, ast.Attribute) for parent in parents) and not may_be_none


def _faults(function: AutogradFunction, backward: Method, calls: list[Inputs]) -> Iterator[Fault]:
    returns = [ending for ending in backward.returns if ending.value]
    if not returns or _forgets_to_return(backward.node.body):
        yield Fault(Problem.NO_RETURN, backward.node, function, calls)
    counts = {ending: _counts(backward, ending) for ending in backward.returns if returns}
    every_count = {count for group in counts.values() for count in group}
    # With several returns, each may be meant for calls of one length only.
    lengths = [len(call.values) for call in calls]
    is_served = None in every_count or max(filter(None, every_count), default=0) >= max(lengths)
    for statement, group in counts.items():
        needed = min(lengths) if is_served else max(lengths)
        if statement.value and LIST in result_lengths(Site(backward.module, statement.value)):
            yield Fault(Problem.LIST, statement, function, calls)
        elif None not in group and group and (most := max(filter(None, group), default=0)) < needed:
            yield Fault(Problem.TOO_FEW, statement, function, calls, most)
        elif statement.value:
            yield from _surplus(function, backward, statement.value, calls)


def _counts(backward: Method, statement: ast.Return) -> set[int | None]:
    lengths = result_lengths(Site(backward.module, statement.value)) if statement.value else {NONE}
    return {1 if length in (SINGLE, NONE) else length if length >= 0 else None for length in lengths}


def _forgets_to_return(block: list[ast.stmt]) -> bool:
    """Whether a path ends without a `return`, other than past tests that may well cover every case."""
    if not falls_through(block):
        return False
    match block[-1]:
        case ast.If(test, body, []):
            words = {last_name(part) for part in walk(test)}
            is_guard = "needs_input_grad" in words or any(map(is_none, walk(test))) or "requires_grad" in words
            return _forgets_to_return(body) or not is_guard
        case ast.If(_, body, [ast.If(_, last, [])]):
            return _forgets_to_return(body) or _forgets_to_return(last)
        case ast.If(_, body, orelse):
            return _forgets_to_return(body) or _forgets_to_return(orelse)
        case ast.With(body=body):
            return _forgets_to_return(body)
    return isinstance(block[-1], ast.Assign | ast.AugAssign | ast.Expr)


def _surplus(function: AutogradFunction, backward: Method, value: ast.expr, calls: list[Inputs]) -> Iterator[Fault]:
    """A gradient where the call passes nothing, or no tensor."""
    alternatives = returned_items(Site(backward.module, value))
    is_always_returned = len(backward.returns) == 1 and len(origins(Site(backward.module, value))) == 1
    for items in alternatives:
        for position, item in enumerate(items):
            refusing = [call for call in calls if _takes_no_gradient(function, call, position)]
            if refusing and (is_always_returned or refusing == calls) and _is_never_none(backward, item):
                is_absent = position >= len(refusing[0].values)
                node = item.node if len(items) > 1 and item.module is backward.module else value
                yield Fault(Problem.TOO_MANY if is_absent else Problem.FOR_NON_TENSOR, node, function, calls, position)
                return


def _takes_no_gradient(function: AutogradFunction, call: Inputs, position: int) -> bool:
    assert function.forward
    if position < len(call.values):
        return is_no_tensor_input(function, call, position)
    has_no_parameter = position >= len(function.forward.parameters) and not function.forward.node.args.vararg
    return has_no_parameter or not call.is_open


def is_no_tensor_input(function: AutogradFunction, call: Inputs, position: int) -> bool:
    """Whether the call certainly passes no tensor there, by the argument or by the parameter's annotation."""
    value, parameters = call.values[position], function.inputs
    if is_never_tensor(value):
        return True
    is_annotated = position < len(parameters) and parameters[position].annotation is not None
    is_declared = is_annotated and is_never_tensor(function.in_forward(parameters[position]))
    return is_declared and not values_of(*value).seen_as(Kind.TENSOR)


def _is_never_none(backward: Method, item: Site) -> bool:
    return all(_is_a_value(backward, origin) for origin in origins(item))


def _is_a_value(backward: Method, origin: Site) -> bool:
    if isinstance(origin.node, ast.arg):
        # The gradient of an output that is no tensor is None.
        return backward.parameters == (origin.node,)
    return isinstance(origin.node, ast.BinOp | ast.UnaryOp) or (
        isinstance(origin.node, ast.Call | ast.Constant) and values_of(*origin).certainly(Kind.TENSOR, Kind.NUMBER)
    )
