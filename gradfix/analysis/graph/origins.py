"""The short answer to where a value comes from: through variables and attributes, but not containers."""

import ast
from collections.abc import Sequence

from gradfix.analysis.graph.attributes import direct_sources, held_values
from gradfix.analysis.graph.callees import Invocation, callees, results_of
from gradfix.analysis.graph.callers import arguments_for
from gradfix.analysis.graph.walker import Mark, follow
from gradfix.analysis.syntax import Module, Site, per_round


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


def _across_call(module: Module, node: ast.AST) -> Sequence[Site]:
    if not isinstance(node, ast.Call):
        return arguments_for(Site(module, node)) if isinstance(node, ast.arg) else []
    lambdas = [value for value in held_values(Site(module, node.func)) if isinstance(value.node, ast.Lambda)]
    invocations = [*callees(module, node), *(Invocation(module, node, value, 0) for value in lambdas)]
    return [value for invocation in invocations for value in results_of(invocation)]
