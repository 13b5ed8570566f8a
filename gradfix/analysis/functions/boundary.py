"""What goes into and out of a Function's `forward`, and what its context is told about each tensor."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gradfix.analysis.functions.results import result_lengths
from gradfix.analysis.gradients import is_tracked
from gradfix.analysis.graph import (
    Slots,
    applications,
    callees,
    has_unseen_callers,
    only_runs_as_plain_code,
    origins,
    position_in,
    returned_values,
)
from gradfix.analysis.memory import (
    Alias,
    Birth,
    Link,
    aliases,
    aliases_with_helpers,
    is_observed,
    is_tuple,
    parameter_alias,
    reads_only_metadata,
    sources,
)
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions, function_of_method, mixin_users
from gradfix.analysis.syntax import Module, Site, body_of, is_none, is_target, last_name, may_follow, walk
from gradfix.analysis.torch_ops import has_inplace_name
from gradfix.analysis.values import Kind, values_of


class Output(NamedTuple):
    """An expression that a method returns, and its place in the result. A `packed` one is a whole tuple."""

    node: ast.expr
    slots: Slots = ()
    packed: bool = False


def written_methods(module: Module, name: str) -> Iterator[tuple[AutogradFunction, Method]]:
    """Each `forward` or `backward` that is written in this file and that autograd may run."""
    seen = set()
    for function in (*autograd_functions(module), *mixin_users(module, name)):
        method = function.forward if name == "forward" else function.backward
        if not method or method.module is not module or method.node in seen:
            continue
        is_from_mixin = not function.owns(method) and not function_of_method(method.site)
        if (function.owns(method) or is_from_mixin) and not only_runs_as_plain_code(function):
            seen.add(method.node)
            yield function, method


def tensor_parameters(method: Method) -> list[ast.arg]:
    return [*method.parameters, *filter(None, [method.node.args.vararg])]


def outputs(method: Method) -> list[Output]:
    return [
        each for statement in method.returns if statement.value for each in _outputs(method.module, statement.value)
    ]


def single_outputs(method: Method) -> list[Output]:
    """The same, but a tuple of known length that a helper gives is split, since each result has its own fate."""
    found = []
    for output in outputs(method):
        is_whole = output.packed and not isinstance(method.module.parent(output.node), ast.Starred)
        lengths = result_lengths(Site(method.module, output.node)) if is_whole else frozenset()
        is_known = len(lengths) == 1 and min(lengths) > 0
        found += [output._replace(slots=(slot,)) for slot in range(min(lengths))] if is_known else [output]
    return found


def _outputs(module: Module, node: ast.expr, slots: Slots = ()) -> list[Output]:
    if isinstance(node, ast.IfExp):
        return [*_outputs(module, node.body, slots), *_outputs(module, node.orelse, slots)]
    if isinstance(node, ast.Starred):
        return [Output(node.value, (None,), packed=True)]
    if slots:
        return [Output(node, slots)]
    if isinstance(node, ast.Tuple):
        return [each for item in node.elts for each in _outputs(module, item, (position_in(node.elts, item),))]
    found = [each.node for each in origins(Site(module, node)) if each.module is module]
    tuples = [each for each in found if isinstance(each, ast.Tuple) and body_of(module, each) is body_of(module, node)]
    if tuples and tuples == found:
        return [each for value in tuples for each in _outputs(module, value)]
    is_packed = _gives_tuple(Site(module, node)) or any(_is_vararg(module, each) for each in found)
    return [Output(node, (None,), packed=True) if is_packed else Output(node)]


def _gives_tuple(value: Site) -> bool:
    helpers = [each for where, x in origins(value) if isinstance(x, ast.Call) for each in callees(where, x)]
    return is_tuple(value) or any(is_tuple(result) for each in helpers for result in returned_values(each.function))


def _is_vararg(module: Module, node: ast.AST) -> bool:
    return getattr(module.parent(node), "vararg", None) is node


def output_alias(method: Method, output: Output) -> Alias:
    return Alias(method.module, output.node, slots=output.slots if output.packed else ())


def input_aliases(function: AutogradFunction, parameter: ast.arg) -> list[Alias]:
    """Every alias of an input, in `forward`, in its helpers and in `setup_context`."""
    assert function.forward
    index = function.forward.parameters.index(parameter) if parameter in function.forward.parameters else None
    return [
        *aliases_with_helpers(parameter_alias(function.forward.module, parameter)),
        *_in_setup(function, 0, (index,)),
    ]


def output_aliases(function: AutogradFunction, output: Output, with_inputs: bool = True) -> list[Alias]:
    """Every alias of a result, in `forward`, in its helpers and in `setup_context`; optionally where it is an input."""
    assert function.forward
    found = sources(output_alias(function.forward, output))
    roots = [root for each in found if with_inputs or each.birth is not Birth.PARAMETER for root in each.route]
    return [*(each for root in roots for each in aliases_with_helpers(root)), *_in_setup(function, 1, output.slots)]


def _in_setup(function: AutogradFunction, position: int, slots: Slots) -> list[Alias]:
    setup = function.setup_context
    if not setup or len(setup.parameters) <= position:
        return []
    return list(aliases_with_helpers(Alias(setup.module, setup.parameters[position], slots=slots)))


def passed_to(found: Iterable[Alias], name: str) -> list[Alias]:
    """Those of the aliases that are arguments of `ctx.<name>(...)`."""
    return [each for each in found if (call := each.module.call_taking(each.node)) and last_name(call.func) == name]


def kept_for_backward(function: AutogradFunction, found: Iterable[Alias]) -> list[Alias]:
    """Those of the aliases that are attributes of the context, stored in `forward` and read in `backward`."""
    backward = function.backward
    return [
        each
        for each in found
        if backward
        and is_target(each.node)
        and isinstance(each.node, ast.Attribute)
        and any(_needs_numbers(backward.module, read) for read in backward.context_attributes(each.node.attr))
    ]


def _needs_numbers(module: Module, read: ast.Attribute) -> bool:
    uses = [each for each in aliases(Alias(module, read)) if not is_target(each.node)]
    ends = [each.node for each in uses if not isinstance(module.parent(each.node), ast.Assign)]
    return not is_target(read) and not all(reads_only_metadata(module, each) for each in ends)


def is_dirty_input(function: AutogradFunction, parameter: ast.arg, before: ast.AST | None = None) -> bool:
    """Whether `mark_dirty` may be given the input, optionally before a place in `forward`."""
    forward = function.forward
    assert forward
    returned = [each for each in outputs(forward) if parameter in returned_inputs(forward, each)]
    found = [*input_aliases(function, parameter), *(x for each in returned for x in _in_setup(function, 1, each.slots))]
    marks = passed_to(found, "mark_dirty")
    return any(not before or x.module is not forward.module or may_follow(x.module, x.node, before) for x in marks)


def returned_inputs(forward: Method, output: Output) -> dict[ast.arg, Alias]:
    """The inputs that a result may share memory with, each with the closest such alias."""
    found: dict[ast.arg, Alias] = {}
    for parameter in tensor_parameters(forward):
        matches = [each for each in aliases(parameter_alias(forward.module, parameter)) if each.node is output.node]
        if matches:
            found[parameter] = min(matches, key=lambda each: each.link)
    return found


def is_view(forward: Method, output: Output) -> bool:
    """Whether autograd may take the result for a view, as it does an input that is returned."""
    is_input = any(each.link <= Link.VIEW for each in returned_inputs(forward, output).values())
    others = [each for each in sources(output_alias(forward, output)) if each.birth is not Birth.PARAMETER]
    return is_input or any(each.is_view for each in others)


def gradients_for(function: AutogradFunction, parameter: ast.arg) -> list[ast.expr]:
    """What `backward` may return for an input, other than None."""
    assert function.forward
    inputs = function.forward.parameters
    index = inputs.index(parameter) if parameter in inputs else None
    return [
        each.node
        for each in (outputs(function.backward) if function.backward else ())
        if not is_none(each.node) and (index is None or (each.slots or (0,))[0] in (index, None))
    ]


def is_state(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether an input is there to be updated: it gets no gradient, and the callers in sight pass a plain buffer."""
    if gradients_for(function, parameter):
        return False
    given = [Site(each.module, value) for each in applications(function) if (value := each.argument_for(parameter))]
    made = [node for each in given if not isinstance(each.node, ast.Attribute) for _, node in origins(each, True)]
    is_data = any(isinstance(each, ast.Call | ast.BinOp | ast.Compare) and not makes_buffer(each) for each in made)
    return not is_data and not any(is_tracked(*each) for each in given)


def makes_buffer(node: ast.AST) -> bool:
    words = {word for each in walk(node) for word in (last_name(each) or "").split("_")}
    numbers = [each.value for each in walk(node) if isinstance(each, ast.Constant)]
    is_blank = bool(numbers) and set(numbers) <= {0, 1} and any(each.lower().endswith("tensor") for each in words)
    return is_blank or not words.isdisjoint(("zeros", "ones", "empty", "full", "new"))


def is_left_to_forward(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether there are callers in sight, and none of them looks at the tensor that it passed again."""
    given = [(each, each.argument_for(parameter)) for each in applications(function)]
    is_seen = any(not value or is_observed(each.module, value, each.call) for each, value in given)
    return not is_seen and has_all_callers_in_sight(function)


def has_all_callers_in_sight(function: AutogradFunction) -> bool:
    assert function.forward
    return bool(applications(function)) and not has_unseen_callers(function.forward.site)


def is_tensor_input(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether the callers, the way it is used, or its gradient show that an input is a tensor."""
    assert function.forward
    module = function.forward.module
    values = values_of(module, parameter)
    if values.seen_as(Kind.TENSOR):
        return True
    if not values.seen_as(Kind.UNKNOWN) and parameter is not function.forward.node.args.vararg:
        return False
    uses = [each.node for each in aliases(parameter_alias(module, parameter))]
    has_methods = any(has_inplace_name(module.attribute_of(each)) for each in uses)
    is_spelled_out = function.backward and not any(each.packed for each in outputs(function.backward))
    return has_methods or bool(is_spelled_out and gradients_for(function, parameter))
