"""The in-place edits that a value meets later: in its function, in callers, and in the next layers of a network."""

import ast
from typing import NamedTuple

from gradfix.analysis.gradients import is_run_by_autograd
from gradfix.analysis.graph import destinations, invocations, reads_of
from gradfix.analysis.memory.aliases import Alias, aliases, is_returned, trail
from gradfix.analysis.memory.layers import following
from gradfix.analysis.memory.mutations import input_editors, is_passing_layer, layer_inputs, mutations
from gradfix.analysis.memory.passed_callables import calls_at, layer_uses, with_handed_on
from gradfix.analysis.memory.views import Link
from gradfix.analysis.names import class_of_method
from gradfix.analysis.syntax import FunctionNode, Site, always_precedes, body_of, is_target, per_round

_MOST_PLACES = 60


class LaterEdit(NamedTuple):
    """`site` is the statement, call or layer that edits the value; `value` is the tensor, if it is named there.

    `entry` is the first place where the tensor stands on its own, outside any tuple. `arrival` is the call that
    brings it into the function that edits it.
    """

    site: Site
    value: ast.AST | None
    link: Link
    entry: Alias | None
    arrival: Site
    is_after_backward: bool = False


@per_round(on_cycle=())
def later_edits(start: Alias) -> tuple[LaterEdit, ...]:
    found: list[LaterEdit] = []
    places: list[tuple[Alias, Alias | None]] = [(start, None)]
    for place, entry in places:
        for each in mutations(place):
            first = entry or _entry(place, each.alias)
            found.append(
                LaterEdit(
                    each.site,
                    None if each.alias.slots else each.alias.node,
                    each.link,
                    first,
                    place.site,
                    comes_after_backward(place.site, each.node),
                )
            )
        for alias in filter(is_returned, aliases(place)):
            first = entry or _entry(place, alias)
            calls, editors = _receivers(alias)
            found += [LaterEdit(each, None, alias.link, first, place.site) for each in editors]
            reached = [(alias._replace(module=call.module, node=call.node), first) for call in calls]
            places += [each for each in reached if each not in places and len(places) < _MOST_PLACES]
        for alias in aliases(place):
            reached = [(each, entry or _entry(place, alias)) for each in _reads_in_other_methods(alias)]
            places += [each for each in reached if each not in places and len(places) < _MOST_PLACES]
    return tuple(dict.fromkeys(found))


def _reads_in_other_methods(stored: Alias) -> list[Alias]:
    module, node = stored.site
    reads = reads_of(stored.site) if isinstance(node, ast.Attribute) and is_target(node) else None
    elsewhere = [each for each in reads or () if body_of(*each) is not body_of(module, node)]
    return [stored._replace(module=each.module, node=each.node) for each in elsewhere]


def _entry(start: Alias, end: Alias) -> Alias | None:
    return next((each for each in trail(start, end) if not each.slots), None)


def comes_after_backward(start: Site, edit: ast.AST) -> bool:
    """Whether a `backward()` is called between the two places."""
    module = start.module
    passes = [module.statement_of(call) for call in module.calls("backward")]
    return any(module.span(each) > module.span(start.node) and always_precedes(module, each, edit) for each in passes)


def _receivers(returned: Alias) -> tuple[list[Site], list[Site]]:
    """The calls that give a returned value, and the in-place layers that it is fed to."""
    function = Site(returned.module, body_of(*returned.site))
    if isinstance(function.node, ast.Lambda):
        return calls_at(with_handed_on(list(destinations(function)))), []
    if not isinstance(function.node, FunctionNode) or is_run_by_autograd(function):
        return [], []
    calls = [Site(each.module, each.call) for each in invocations(function)]
    cls = class_of_method(*function) if function.node.name == "forward" and not returned.slots else None
    layers, editors = layer_uses(cls) if cls else [], []
    for layer in layers:
        nexts, containers = following(layer)
        editors += [each for each in nexts if input_editors(each)]
        onward = [*filter(_gives_back_input, nexts), *(x for each in containers for x in destinations(each, True))]
        layers += [each for each in with_handed_on(onward) if each not in layers]
    return list(dict.fromkeys([*calls, *calls_at(layers)])), editors


def _gives_back_input(layer: Site) -> bool:
    return is_passing_layer(layer) or any(is_returned(each) for start in layer_inputs(layer) for each in aliases(start))
