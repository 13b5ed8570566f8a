"""The in-place edits that a value meets later: in its function, in callers, and in the next layers of a network."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.gradients import is_run_by_autograd, runs_untracked
from gradfix.analysis.graph import destinations, follow, invocations, reads_of
from gradfix.analysis.memory.aliases import Alias, aliases, is_returned, trail
from gradfix.analysis.memory.layers import following
from gradfix.analysis.memory.mutations import input_editors, is_passing_layer, layer_inputs, mutations
from gradfix.analysis.memory.passed_callables import layer_uses, with_handed_on
from gradfix.analysis.memory.views import Link
from gradfix.analysis.names import class_of_method
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    always_precedes,
    body_of,
    calls_at,
    is_target,
    per_round,
)


class LaterEdit(NamedTuple):
    """`site` is the statement, call or layer that edits the value; `value` is the tensor, if it is named there.

    `entry` is the first place where the tensor stands on its own, outside any tuple. `arrival` is the call that
    brings it into the function that edits it. `is_untracked` says that a call on the way runs without gradients.
    """

    site: Site
    value: ast.AST | None
    link: Link
    entry: Alias | None
    arrival: Site
    is_after_backward: bool = False
    is_untracked: bool = False


class _Stage(NamedTuple):
    """The value as it arrives in one function."""

    start: Alias
    entry: Alias | None = None
    is_untracked: bool = False

    @property
    def project(self) -> Project:
        return self.start.project

    def entry_before(self, alias: Alias) -> Alias | None:
        return self.entry or next((step for step in trail(self.start, alias) if not step.slots), None)


@per_round(on_cycle=())
def later_edits(start: Alias) -> tuple[LaterEdit, ...]:
    found: list[LaterEdit] = []

    def step(stage: _Stage) -> Iterator[_Stage]:
        arrival, is_untracked = stage.start.site, stage.is_untracked
        for edit in mutations(stage.start):
            value, is_late = None if edit.alias.slots else edit.alias.node, comes_after_backward(arrival, edit.node)
            entry = stage.entry_before(edit.alias)
            found.append(LaterEdit(edit.site, value, edit.link, entry, arrival, is_late, is_untracked))
        for alias in aliases(stage.start):
            calls, editors = _receivers(alias) if is_returned(alias) else ([], [])
            reads = _reads_in_other_methods(alias)
            entry = stage.entry_before(alias) if calls or editors or reads else None
            found.extend(LaterEdit(layer, None, alias.link, entry, arrival, False, is_untracked) for layer in editors)
            for module, call in calls:
                result = alias._replace(module=module, node=call)
                yield _Stage(result, entry, is_untracked or runs_untracked(module, call))
            yield from (_Stage(read, entry, is_untracked) for read in reads)

    follow([_Stage(start)], step)
    return tuple(dict.fromkeys(found))


def _reads_in_other_methods(stored: Alias) -> list[Alias]:
    module, node = stored.site
    reads = reads_of(stored.site) if isinstance(node, ast.Attribute) and is_target(node) else None
    elsewhere = [site for site in reads or () if body_of(*site) is not body_of(module, node)]
    return [stored._replace(module=site.module, node=site.node) for site in elsewhere]


def comes_after_backward(start: Site, edit: ast.AST) -> bool:
    """Whether a `backward()` is called between the two places."""
    module = start.module
    passes = [module.statement_of(call) for call in module.calls("backward")]
    later = [backward for backward in passes if module.span(backward) > module.span(start.node)]
    return any(always_precedes(module, backward, edit) for backward in later)


def _receivers(returned: Alias) -> tuple[list[tuple[Module, ast.Call]], list[Site]]:
    """The calls that give a returned value, and the in-place layers that it is fed to."""
    function = Site(returned.module, body_of(*returned.site))
    if isinstance(function.node, ast.Lambda):
        return calls_at(with_handed_on(list(destinations(function)))), []
    if not isinstance(function.node, FunctionNode) or is_run_by_autograd(function):
        return [], []
    calls = [(invocation.module, invocation.call) for invocation in invocations(function)]
    cls = class_of_method(*function) if function.node.name == "forward" and not returned.slots else None
    layers = list(follow(layer_uses(cls) if cls else [], _layers_giving_result).steps)
    editors = [later for layer in layers for later in following(layer)[0] if input_editors(later)]
    return list(dict.fromkeys([*calls, *calls_at(layers)])), editors


def _layers_giving_result(layer: Site) -> list[Site]:
    """The next layers that pass a layer's result on, and the uses of the containers that it ends."""
    nexts, containers = following(layer)
    uses = [use for container in containers for use in destinations(container, True)]
    return with_handed_on([*filter(_gives_back_input, nexts), *uses])


def _gives_back_input(layer: Site) -> bool:
    return is_passing_layer(layer) or any(any(map(is_returned, aliases(start))) for start in layer_inputs(layer))
