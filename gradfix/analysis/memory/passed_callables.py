"""Follows a layer or a function that is handed to other code, or listed with its like, to where it is called."""

import ast

from gradfix.analysis.graph import Place, destinations, follow, goes_to, instance_uses, later_places, origins, reads_of
from gradfix.analysis.memory.layers import uniform_lists
from gradfix.analysis.names import references
from gradfix.analysis.syntax import Site, calls_at


def layer_uses(cls: Site) -> list[Site]:
    """The uses of a class's instances, also where the class itself is an argument, as in `Block(act=Swish)`."""
    named = references(cls)
    makers = [site for site in with_handed_on(list(named)) if site not in named]
    made = [place for call in calls_at(makers) for place in destinations(Site(*call), True)]
    return with_handed_on([*instance_uses(cls), *made])


def with_handed_on(places: list[Site]) -> list[Site]:
    """The places that use a callable, and those that use it after it is passed on or taken out of a list."""

    def later_uses(place: Site) -> list[Site]:
        starts = [] if place.module.call_of(place.node) else [*_parameter_reads(place), *_elements(place)]
        return [use for start in starts for use in destinations(start)]

    return list(follow(places, later_uses).steps)


def _parameter_reads(place: Site) -> list[Site]:
    """The reads of the parameter that a callable is an argument or the default of."""
    is_passed = place.module.call_taking(place.node) or isinstance(place.module.parent(place.node), ast.arguments)
    steps = [step for step in later_places(Place(*place)) if isinstance(step, Place)] if is_passed else []
    parameters = [step.site for step in steps if isinstance(step.node, ast.arg) and not step.slots]
    return [read for parameter in parameters for read in reads_of(parameter) or ()]


def _elements(place: Site) -> list[Site]:
    made = [origin for holder in uniform_lists(place) for origin in origins(holder)]
    return [end.site for site in made for end in goes_to(site, slots=(None,)).ends if not end.slots]
