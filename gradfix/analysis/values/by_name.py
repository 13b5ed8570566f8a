"""What an attribute holds when its owner is out of sight, going by every store under that name."""

import ast

from gradfix.analysis.graph import Slots, comes_from
from gradfix.analysis.syntax import Module, Project, Site, last_name, per_round
from gradfix.analysis.values.model import ANYTHING, Values, union
from gradfix.analysis.values.query import values_of


def values_by_name(module: Module, node: ast.AST) -> Values:
    """`values_of`, or failing that, what the project stores in any attribute of the name that the value comes from."""
    values = values_of(module, node)
    if values != ANYTHING:
        return values
    reads = [end for end in comes_from(Site(module, node)).ends if isinstance(end.node, ast.Attribute)]
    return union([_stored_as(module.project, last_name(read.node) or "", read.slots) for read in reads] or [ANYTHING])


@per_round()
def _stored_as(project: Project, name: str, slots: Slots) -> Values:
    modules = project.modules_mentioning(name, lambda text: f".{name}" in text)
    stores = [Site(module, node) for module in modules for node in module.stores(name)]
    if not slots:
        return union([values_of(*store) for store in stores] or [ANYTHING])
    items = [end for store in stores for end in comes_from(store, slots=slots).ends]
    return union([ANYTHING if item.slots else values_of(*item.site) for item in items] or [ANYTHING])
