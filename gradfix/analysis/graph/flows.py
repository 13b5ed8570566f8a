"""The def-use graph: the edges along which a value moves through variables, attributes, containers and calls."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from gradfix.analysis.graph.attributes import attribute_stores, direct_sources, reads_of
from gradfix.analysis.graph.callees import parameters_for, results_of
from gradfix.analysis.graph.callers import arguments_for, calls_of, destinations, has_unseen_callers
from gradfix.analysis.graph.containers import (
    ADDING_METHODS,
    Slots,
    key_of,
    keys_match,
    packed_from,
    shuffled,
    through_container,
    unpacked,
)
from gradfix.analysis.graph.indirect_callees import possible_callees
from gradfix.analysis.graph.walker import Mark, Trail, follow
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.names import meanings, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    all_parameters,
    assigned_value,
    body_of,
    called_name,
    default_of,
    falls_through,
    is_target,
    reaching,
    same_code,
    uses_after,
)

# A question's own edges, such as those through arithmetic: the nodes that come next, or None to leave it to the graph.
Carrier = Callable[[Module, ast.AST], ast.AST | Iterable[ast.AST] | None]


class Place(NamedTuple):
    """An expression, target or parameter that is the value, or that holds it in `slots`."""

    module: Module
    node: ast.AST
    slots: Slots = ()

    @property
    def project(self) -> Project:
        return self.module.project

    @property
    def site(self) -> Site:
        return Site(self.module, self.node)


_Steps = list[Place | Mark]
_OUT_OF_SIGHT: _Steps = [Mark.END, Mark.LOST]


def comes_from(value: Site, carry: Carrier | None = None, slots: Slots = ()) -> Trail[Place]:
    """Back to the expressions that make the value. An end with `slots` is something that the value is an item of."""
    return follow([Place(*value, slots)], partial(_step, earlier_places, carry))


def goes_to(value: Site, carry: Carrier | None = None, slots: Slots = ()) -> Trail[Place]:
    """On to the places that do more with the value than move it. At an end with `slots`, its container is used."""
    return follow([Place(*value, slots)], partial(_step, later_places, carry))


def members(container: Site) -> list[Site]:
    """Everything that a list, tuple or dictionary is written or filled with; nothing if a part is out of sight."""
    start = Place(*container, (None,))
    trail = follow([start], lambda place: _step(earlier_places, None, place) if place.slots else [Mark.END])
    return [end.site for end in trail.ends] if trail.proves(lambda end: not end.slots) else []


def _step(edges: Callable[[Place], _Steps], carry: Carrier | None, place: Place) -> _Steps:
    if len(place.slots) > DEEPEST_NESTING:
        return _OUT_OF_SIGHT
    if carry is None or (place.slots and edges is later_places) or (carried := carry(place.module, place.node)) is None:
        return edges(place)
    return [place._replace(node=node) for node in ([carried] if isinstance(carried, ast.AST) else carried)]


def earlier_places(place: Place) -> _Steps:
    """One step back."""
    module, node, slots = place
    if isinstance(node, ast.arg):
        given = arguments_for(place.site)
        is_open = has_unseen_callers(Site(module, body_of(module, node)))
        return [*(Place(*value, slots) for value in given), *[Mark.LOST] * is_open] if given else _OUT_OF_SIGHT
    if update := module.update_of(node):
        if not (slots and isinstance(node, ast.Name) and isinstance(update.value, ast.List)):
            return [Mark.END]
        before = [Place(module, binding.node, slots) for binding in reaching(module, node)]
        return [*before, Place(module, update.value, shuffled(slots)), *added_to(place)]
    if sources := direct_sources(place.site):
        return [Place(*source, slots) for source in sources]
    added = list(added_to(place)) if slots and not is_target(node) else []
    if (inner := packed_from(module, node, slots)) is not None:
        return [*(Place(module, *part) for part in inner), *added]
    if isinstance(node, ast.Call) and not qualified_name(module, node.func):
        return [*_results(place, node), *added]
    is_unresolved = isinstance(node, ast.Name | ast.Attribute) and (is_target(node) or not meanings(module, node))
    return _OUT_OF_SIGHT if is_unresolved or isinstance(node, ast.Starred | ast.keyword) else [Mark.END, *added]


def _results(place: Place, call: ast.Call) -> _Steps:
    invocations = possible_callees(place.module, call)
    if not invocations and isinstance(call.func, ast.Attribute) and call.func.attr == "get" and call.args:
        entry = Place(place.module, call.func.value, (key_of(call.args[0]), *place.slots))
        return [entry, place._replace(node=call.args[1]) if len(call.args) > 1 else Mark.END]
    results = [Place(*value, place.slots) for invocation in invocations for value in results_of(invocation)]
    functions = [invocation.function for invocation in invocations]
    may_give_none = any(isinstance(node, FunctionNode) and falls_through(node.body) for _, node in functions)
    return [*results, *[Mark.END] * (may_give_none or not results)]


def added_to(container: Place) -> Iterator[Place | Mark]:
    """What is put into a container after it is made."""
    key, inner = container.slots[0], container.slots[1:]
    for module, use in destinations(container.site):
        parent, method = module.parent(use), module.attribute_of(use)
        if (method in ADDING_METHODS or method == "add_module") and (call := module.call_of(parent)) and call.args:
            yield Place(module, call.args[-1], shuffled(container.slots) if method == "extend" else inner)
        elif update := module.update_of(use):
            yield Place(module, update.value, shuffled(container.slots))
        elif isinstance(parent, ast.Subscript) and parent.value is use and is_target(parent):
            if keys_match(key_of(parent.slice), key):
                yield Place(module, value, inner) if (value := assigned_value(module, parent)) else Mark.LOST
        elif method in ("update", "setdefault"):
            given = getattr(module.call_of(parent), "args", []) if method == "update" else []
            yield from (Place(module, other, container.slots) for other in given)
            yield Mark.LOST


def appended_inside(container: Place) -> list[Place]:
    """What a list is given while it sits in another container, as in `history["loss"].append(x)`."""
    module, node, slots = container
    is_table = called_name(node) == "defaultdict"
    is_inner = isinstance(node, ast.List) and isinstance(module.parent(node), ast.Dict | ast.List | ast.keyword)
    if not is_table and not is_inner:
        return []
    uses = [use for use in goes_to(container.site, slots=(None,) * is_table).ends if not use.slots]
    calls = [(where, call) for where, use, _ in uses if (call := where.method_call(use, "append"))]
    return [Place(where, item, slots[1 + is_table :]) for where, call in calls for item in call.args]


def later_places(place: Place) -> _Steps:
    """One step on."""
    module, node, slots = place
    if isinstance(node, ast.arg):
        return [Place(module, use, slots) for use in uses_after(module, node)]
    if step := through_container(module, node, slots):
        return [Place(module, *step)]
    match parent := module.parent(node):
        case ast.BoolOp() | ast.IfExp() if getattr(parent, "test", None) is not node:
            return [Place(module, parent, slots)]
        case ast.Assign(targets):
            return _stored(module, targets, slots)
        case ast.AnnAssign(target, value=value) if value is node:
            return _stored(module, [target], slots)
        case ast.withitem(ast.Call(func), ast.expr() as target) if ".open" in (qualified_name(module, func) or ""):
            return _stored(module, [target], slots)
        case ast.NamedExpr(target):
            return [*_stored(module, [target], slots), Place(module, parent, slots)]
        case ast.For(target) | ast.comprehension(target) if slots and parent.iter is node:
            return _stored(module, [target], slots[1:])
        case ast.Return() | ast.Lambda():
            function = Site(module, body_of(module, node))
            calls = [Place(caller.module, caller.call, slots) for caller in calls_of(function)]
            return [*calls, *[Mark.LOST] * has_unseen_callers(function)] if calls else _OUT_OF_SIGHT
        case ast.arguments() if isinstance(owner := module.parent(parent), FunctionNode | ast.Lambda):
            return [Place(module, name, slots) for name in all_parameters(owner) if default_of(owner, name) is node]
        case ast.Yield() | ast.YieldFrom():
            return _OUT_OF_SIGHT
    return _passed(place, call) if (call := module.call_taking(node)) else [Mark.END]


def _passed(argument: Place, call: ast.Call) -> _Steps:
    module, node, slots = argument
    if invocations := possible_callees(module, call):
        received = [
            [Place(invocation.function.module, *found) for found in parameters_for(invocation, node, slots)]
            for invocation in invocations
        ]
        return [*(place for places in received for place in places), *([] if all(received) else _OUT_OF_SIGHT)]
    if isinstance(call.func, ast.Attribute) and call.func.attr in ADDING_METHODS - {"add"}:
        return _held_by(module, call.func.value, shuffled(slots) if call.func.attr == "extend" else (None, *slots))
    return [Mark.END]


def _stored(module: Module, targets: list[ast.expr], slots: Slots) -> _Steps:
    found: _Steps = []
    for target in targets:
        if not slots and isinstance(target, ast.Tuple | ast.List):
            found.append(Mark.END)
            continue
        for part, inner in unpacked(target, slots):
            if isinstance(part, ast.Subscript):
                found += _held_by(module, part.value, (key_of(part.slice), *inner))
            else:
                found += _held_by(module, part, inner)
    return found


def _held_by(module: Module, holder: ast.expr, slots: Slots) -> _Steps:
    """The reads of the variable or attribute that gets the value, or whose container does."""
    stores: list[Site] = [Site(module, holder)]
    if isinstance(holder, ast.Name) and not is_target(holder):
        stores = [Site(module, binding.node) for binding in reaching(module, holder)]
    elif isinstance(holder, ast.Attribute) and not is_target(holder):
        stores = attribute_stores(module, holder) or stores
    reads = [reads_of(store) for store in stores]
    found: _Steps = [Place(*read, slots) for group in reads for read in group or ()]
    if isinstance(holder, ast.Attribute) and not found:
        # On an object that is not followed, the same spelling has to do.
        alike = [node for node in module.attributes(holder.attr) if same_code(node, holder) and not is_target(node)]
        return [*(Place(module, node, slots) for node in alike), *([Mark.LOST] if alike else _OUT_OF_SIGHT)]
    return found + (_OUT_OF_SIGHT if None in reads or not reads else [])
