"""Follows a layer or a function that is handed to other code, or listed with its like, to where it is called."""

import ast

from gradfix.analysis.graph import destinations, follow, instance_uses, origins
from gradfix.analysis.memory.aliases import Alias, receivers
from gradfix.analysis.memory.layers import uniform_lists
from gradfix.analysis.names import references
from gradfix.analysis.syntax import FunctionNode, Module, Site, all_parameters, default_of, uses_after


def layer_uses(cls: Site) -> list[Site]:
    """The uses of a class's instances, also where the class itself is an argument, as in `Block(act=Swish)`."""
    named = references(cls)
    makers = [site for site in with_handed_on(list(named)) if site not in named]
    return with_handed_on(
        [*instance_uses(cls), *(place for site in calls_at(makers) for place in destinations(site, True))]
    )


def with_handed_on(places: list[Site]) -> list[Site]:
    """The places that use a callable, and those that use it after it is passed on or taken out of a list."""

    def later_uses(place: Site) -> list[Site]:
        starts = [] if place.module.call_of(place.node) else [*_parameter_reads(place), *_elements(place)]
        return [use for start in starts for use in destinations(start)]

    return list(follow(places, later_uses).steps)


def calls_at(places: list[Site]) -> list[Site]:
    return [Site(module, call) for module, node in places if (call := module.call_of(node))]


def _parameter_reads(place: Site) -> list[Site]:
    module, node = place
    parameters = [alias.site for _, alias in receivers(Alias(module, node)) if not alias.slots]
    function = module.parent(module.parent(node))
    if isinstance(module.parent(node), ast.arguments) and isinstance(function, FunctionNode):
        parameters += [
            Site(module, parameter) for parameter in all_parameters(function) if default_of(function, parameter) is node
        ]
    return [
        Site(where, use)
        for where, parameter in parameters
        if isinstance(parameter, ast.arg)
        for use in uses_after(where, parameter)
    ]


def _elements(place: Site) -> list[Site]:
    made = [origin for holder in uniform_lists(place) for origin in origins(holder)]
    return [element for site in made for read in destinations(site, True) for element in _taken_from(*read)]


def _taken_from(module: Module, listing: ast.AST) -> list[Site]:
    match parent := module.parent(listing):
        case ast.Subscript(value, index) if value is listing and not isinstance(index, ast.Slice):
            return [Site(module, parent)]
        case ast.For(ast.Name() as target):
            return list(references(Site(module, target)))
    return []
