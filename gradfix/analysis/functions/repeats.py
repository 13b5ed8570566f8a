"""The calls that lead to a Function, and whether a backward pass may go through one of them twice."""

import ast
from itertools import product

from gradfix.analysis.gradients import paths_from
from gradfix.analysis.graph import applications, calls_of, constructions, follow
from gradfix.analysis.names import AutogradFunction, class_of_method
from gradfix.analysis.syntax import Site, body_of, keyword, may_follow


def calls_leading_to(function: AutogradFunction, with_constructions: bool = False) -> list[Site]:
    """The calls that run the Function, directly or not; optionally also those that build a layer which runs it."""

    def outer_calls(call: Site) -> list[Site]:
        caller = call.module.function_of(call.node)
        found = [outer.site for outer in calls_of(Site(call.module, caller))] if caller else []
        layer = class_of_method(call.module, caller) if with_constructions and caller and not found else None
        return constructions(layer) if layer else found

    return list(follow([application.site for application in applications(function)], outer_calls).steps)


def may_be_passed_once_freed(function: AutogradFunction) -> bool:
    """Whether a backward pass that frees the saved tensors may be followed by another through the same call."""
    for application in applications(function):
        paths = paths_from(application.site)
        for (module, first), (other, second) in product(paths.backward_calls, repeat=2):
            call = module.call_of(first) or first
            keeps = isinstance(call, ast.Call) and (keyword(call, "retain_graph") or keyword(call, "create_graph"))
            arrival = next((site.node for site in paths.trail if body_of(*site) is body_of(module, first)), None)
            if (
                not keeps
                and other is module
                and body_of(module, second) is body_of(module, first)
                and may_follow(module, first, second, arrival)
            ):
                return True
    return False
