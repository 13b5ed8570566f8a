"""The expressions that are put into a container."""

import ast

from gradfix.analysis.graph import destinations, origins
from gradfix.analysis.syntax import Site, assigned_value


def members(container: Site) -> list[Site]:
    """Everything that a list, tuple or dictionary is written or filled with; nothing if a part is out of sight."""
    found: list[Site | None] = []
    for literal in origins(container, True):
        match literal.node:
            case ast.List(written) | ast.Tuple(written) | ast.Dict(_, written):
                found += [Site(literal.module, each) for each in written]
            case ast.ListComp(only) | ast.GeneratorExp(only) | ast.DictComp(_, only):
                found.append(Site(literal.module, only))
            case _:
                return []
        found += added_later(literal)
    return [] if None in found else [each for each in found if each]


def added_later(literal: Site) -> list[Site | None]:
    """What is put into a container after it is made, with None for what cannot be told."""
    found: list[Site | None] = []
    for module, use in destinations(literal):
        parent = module.parent(use)
        call = module.call_of(parent) if isinstance(parent, ast.Attribute) else None
        if call and call.args and module.attribute_of(use) in ("append", "insert"):
            found.append(Site(module, call.args[-1]))
        elif module.attribute_of(use) in ("extend", "update", "setdefault") or isinstance(parent, ast.AugAssign):
            found.append(None)
        elif isinstance(parent, ast.Subscript) and parent.value is use and isinstance(parent.ctx, ast.Store):
            value = assigned_value(module, parent)
            found.append(Site(module, value) if value else None)
    return found
