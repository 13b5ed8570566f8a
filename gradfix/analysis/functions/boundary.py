"""What goes into and out of a Function's `forward`, and what its context is told about each tensor."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gradfix.analysis.functions.results import result_lengths
from gradfix.analysis.gradients import is_tracked
from gradfix.analysis.graph import (
    Slots,
    applications,
    behind,
    callees,
    has_unseen_callers,
    keys_match,
    making_calls,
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
    is_observed_after,
    is_tuple,
    parameter_alias,
    reads_only_metadata,
    sources,
)
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions, function_of_method, mixin_users
from gradfix.analysis.syntax import Module, Site, body_of, called_name, is_none, is_target, last_name, may_follow, walk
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
    return [output for ending in method.returns if ending.value for output in _outputs(method.module, ending.value)]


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
        return [Output(node.value, (behind(module.parent(node)),), packed=True)]
    if slots:
        return [Output(node, slots)]
    if isinstance(node, ast.Tuple):
        return [output for item in node.elts for output in _outputs(module, item, (position_in(node.elts, item),))]
    found = [origin.node for origin in origins(Site(module, node)) if origin.module is module]
    tuples = [made for made in found if isinstance(made, ast.Tuple) and body_of(module, made) is body_of(module, node)]
    if tuples and tuples == found:
        return [output for value in tuples for output in _outputs(module, value)]
    is_packed = _gives_tuple(Site(module, node)) or any(map(module.is_vararg, found))
    return [Output(node, (None,), packed=True) if is_packed else Output(node)]


def _gives_tuple(value: Site) -> bool:
    helpers = [callee for call in making_calls(value) for callee in callees(*call)]
    return is_tuple(value) or any(is_tuple(result) for helper in helpers for result in returned_values(helper.function))


def output_alias(method: Method, output: Output) -> Alias:
    return Alias(method.module, output.node, slots=output.slots if output.packed else ())


def input_aliases(function: AutogradFunction, parameter: ast.arg) -> list[Alias]:
    """Every alias of an input, in `forward`, in its helpers and in `setup_context`."""
    in_forward = aliases_with_helpers(parameter_alias(function.in_forward(parameter).module, parameter))
    return [*in_forward, *_in_setup(function, 0, (_position(function, parameter),))]


def _position(function: AutogradFunction, parameter: ast.arg) -> int | None:
    return function.inputs.index(parameter) if parameter in function.inputs else None


def output_aliases(function: AutogradFunction, output: Output, with_inputs: bool = True) -> list[Alias]:
    """Every alias of a result, in `forward`, in its helpers and in `setup_context`; optionally where it is an input."""
    assert function.forward
    found = sources(output_alias(function.forward, output))
    roots = [root for source in found if with_inputs or source.birth is not Birth.PARAMETER for root in source.route]
    return [*(alias for root in roots for alias in aliases_with_helpers(root)), *_in_setup(function, 1, output.slots)]


def _in_setup(function: AutogradFunction, position: int, slots: Slots) -> list[Alias]:
    setup = function.setup_context
    if not setup or len(setup.parameters) <= position:
        return []
    return list(aliases_with_helpers(Alias(setup.module, setup.parameters[position], slots=slots)))


def passed_to(found: Iterable[Alias], name: str) -> list[Alias]:
    """Those of the aliases that are arguments of `ctx.<name>(...)`."""
    return [alias for alias in found if called_name(alias.module.call_taking(alias.node)) == name]


def kept_for_backward(function: AutogradFunction, found: Iterable[Alias]) -> list[Alias]:
    """Those of the aliases that are attributes of the context, stored in `forward` and read in `backward`."""
    stores = [(kept, kept.node.attr) for kept in found if type(kept.node) is ast.Attribute and is_target(kept.node)]
    return [alias for alias, name in stores if function.backward and _needs_numbers(function.backward, name)]


def _needs_numbers(backward: Method, name: str) -> bool:
    module, reads = backward.module, [access for access in backward.context_attributes(name) if not is_target(access)]
    uses = [alias.node for read in reads for alias in aliases(Alias(module, read)) if not is_target(alias.node)]
    return not all(isinstance(module.parent(use), ast.Assign) or reads_only_metadata(module, use) for use in uses)


def is_dirty_input(function: AutogradFunction, parameter: ast.arg, before: ast.AST | None = None) -> bool:
    """Whether `mark_dirty` may be given the input, optionally before a place in `forward`."""
    forward = function.forward
    assert forward
    returned = [output for output in outputs(forward) if parameter in returned_inputs(forward, output)]
    as_result = [alias for output in returned for alias in _in_setup(function, 1, output.slots)]
    marks = passed_to([*input_aliases(function, parameter), *as_result], "mark_dirty")
    return any(not before or mark.module is not forward.module or may_follow(*mark.site, before) for mark in marks)


def returned_inputs(forward: Method, output: Output) -> dict[ast.arg, Alias]:
    """The inputs that a result may share memory with, each with the closest such alias."""
    found: dict[ast.arg, Alias] = {}
    for parameter in tensor_parameters(forward):
        matches = [alias for alias in aliases(parameter_alias(forward.module, parameter)) if alias.node is output.node]
        if matches:
            found[parameter] = min(matches, key=lambda each: each.link)
    return found


def is_view(forward: Method, output: Output) -> bool:
    """Whether autograd may take the result for a view, as it does an input that is returned."""
    is_input = any(alias.link <= Link.VIEW for alias in returned_inputs(forward, output).values())
    others = [source for source in sources(output_alias(forward, output)) if source.birth is not Birth.PARAMETER]
    return is_input or any(other.is_view for other in others)


def gradients_for(function: AutogradFunction, parameter: ast.arg) -> list[ast.expr]:
    """What `backward` may return for an input, other than None."""
    index, results = _position(function, parameter), outputs(function.backward) if function.backward else []
    placed = [result.node for result in results if keys_match((result.slots or (0,))[0], index)]
    given = [gradient for gradient in placed if not is_none(gradient)]
    return [gradient for gradient in given if index is None or index >= _opening_nones(gradient)]


def _opening_nones(gradients: ast.expr) -> int:
    """How many `None`s a sum such as `(None,) * 2 + rest` starts with."""
    match gradients:
        case ast.BinOp(left, ast.Add()):
            return _opening_nones(left)
        case ast.BinOp(ast.Tuple([item]), ast.Mult(), ast.Constant(int() as times)):
            return times * is_none(item)
    return [*map(is_none, getattr(gradients, "elts", ())), False].index(False)


def is_state(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether an input is there to be updated: it gets no gradient, and the callers in sight pass a plain buffer."""
    if gradients_for(function, parameter):
        return False
    given = [Site(call.module, value) for call in applications(function) if (value := call.argument_for(parameter))]
    made = [node for site in given if not isinstance(site.node, ast.Attribute) for _, node in origins(site, True)]
    is_data = any(isinstance(value, ast.Call | ast.BinOp | ast.Compare) and not makes_buffer(value) for value in made)
    return not is_data and not any(is_tracked(*site) for site in given)


def makes_buffer(node: ast.AST) -> bool:
    words = {word for part in walk(node) for word in (last_name(part) or "").split("_")}
    numbers = [part.value for part in walk(node) if isinstance(part, ast.Constant)]
    is_blank = bool(numbers) and set(numbers) <= {0, 1} and any(word.lower().endswith("tensor") for word in words)
    return is_blank or not words.isdisjoint(("zeros", "ones", "empty", "full", "new"))


def is_left_to_forward(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether there are callers in sight, and none of them looks at the tensor that it passed again."""
    return not is_observed_after(applications(function), parameter) and has_all_callers_in_sight(function)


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
    uses = [alias.node for alias in aliases(parameter_alias(module, parameter))]
    has_methods = any(has_inplace_name(module.attribute_of(use)) for use in uses)
    is_spelled_out = function.backward and not any(output.packed for output in outputs(function.backward))
    return has_methods or bool(is_spelled_out and gradients_for(function, parameter))
