"""The calls that lead to a Function."""

from gradfix.analysis.graph import applications, calls_of, constructions, follow
from gradfix.analysis.names import AutogradFunction, class_of_method
from gradfix.analysis.syntax import Site


def calls_leading_to(function: AutogradFunction, with_constructions: bool = False) -> list[Site]:
    """The calls that run the Function, directly or not; optionally also those that build a layer which runs it."""

    def outer_calls(call: Site) -> list[Site]:
        caller = call.module.function_of(call.node)
        found = [outer.site for outer in calls_of(Site(call.module, caller))] if caller else []
        layer = class_of_method(call.module, caller) if with_constructions and caller and not found else None
        return constructions(layer) if layer else found

    return list(follow([application.site for application in applications(function)], outer_calls).steps)
