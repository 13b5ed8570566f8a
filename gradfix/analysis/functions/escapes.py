"""Where a class or an instance goes once it is used as a value: through containers, arguments and returns."""

import ast

from gradfix.analysis.graph import goes_to
from gradfix.analysis.syntax import Module, Site, per_round


@per_round(on_cycle=())
def onward_uses(value: Site) -> tuple[Site, ...]:
    """The places that are seen to get the value, and those at which it goes out of sight."""
    uses = [end.site for end in goes_to(value).ends if not (end.slots and _only_looks_inside(*end.site))]
    return tuple(dict.fromkeys(uses))


def _only_looks_inside(module: Module, container: ast.AST) -> bool:
    return isinstance(module.parent(container), ast.Attribute | ast.Subscript | ast.Compare)


def is_called_as_instance(cls: Site) -> bool:
    """Whether a class that is used as a value at this place is seen to be constructed, and the instance called."""
    made = [Site(module, call) for module, node in onward_uses(cls) if (call := module.call_of(node))]
    return any(module.call_of(node) for instance in made for module, node in onward_uses(instance))
