"""The short answer to where a value comes from: through variables and attributes, but not containers."""

import ast
from collections.abc import Sequence

from gradfix.analysis.graph.attributes import direct_sources, held_values
from gradfix.analysis.graph.callees import Invocation, callees, results_of
from gradfix.analysis.graph.callers import arguments_for
from gradfix.analysis.graph.containers import position_in
from gradfix.analysis.graph.walker import Mark, follow
from gradfix.analysis.syntax import Module, Site, assigned_value, is_target, per_round


def origins(site: Site, through_calls: bool = False) -> tuple[Site, ...]:
    """The expressions, `def`s and `class`es whose value `site` may have.

    Where the trail is lost, the result holds the parameter, name or attribute at which it ends.
    `through_calls` also follows parameters to the arguments in sight, and calls to what they return.
    """
    return _origins_through_calls(site) if through_calls else held_values(site)


@per_round(on_cycle=())
def _origins_through_calls(site: Site) -> tuple[Site, ...]:
    trail = follow([site], lambda place: direct_sources(place) or _across_call(*place) or [Mark.END])
    return (*trail.ends, *trail.lost)


def _unpacked_results(module: Module, targets: ast.Tuple, target: ast.AST) -> list[Site]:
    """The items that `a, b = f()` gives a target, if each `return` spells them out."""
    call = assigned_value(module, targets)
    results = _across_call(module, call) if isinstance(call, ast.Call) else []
    tuples = [(home, node) for home, node in results if isinstance(node, ast.Tuple)]
    position = position_in(targets.elts, target)
    if position is None or len(tuples) < len(results) or any(len(node.elts) != len(targets.elts) for _, node in tuples):
        return []
    return [Site(home, node.elts[position]) for home, node in tuples]


def _across_call(module: Module, node: ast.AST) -> Sequence[Site]:
    if is_target(node) and isinstance(targets := module.parent(node), ast.Tuple):
        return _unpacked_results(module, targets, node)
    if not isinstance(node, ast.Call):
        return arguments_for(Site(module, node)) if isinstance(node, ast.arg) else []
    lambdas = [value for value in held_values(Site(module, node.func)) if isinstance(value.node, ast.Lambda)]
    invocations = [*callees(module, node), *(Invocation(module, node, value, 0) for value in lambdas)]
    return [value for invocation in invocations for value in results_of(invocation)]
