"""A buffer that is resized and filled for each batch, and whose wrapper is done with before the next."""

import ast
from collections.abc import Sequence

from gradfix.analysis.graph import goes_to
from gradfix.analysis.syntax import Module, Site, assignment_targets, body_of, visible_bindings


def is_spent_between(module: Module, call: ast.Call, reshapes: Sequence[Site]) -> bool:
    """Whether all the reshapes are resizes in the call's own function, and none comes before its result's last use."""
    body, first = body_of(module, call), module.statement_of(call)
    # Autograd notices a resize of a tensor that it has saved, through any alias. It misses new `.data`.
    if not reshapes or not all(
        where is module and body_of(module, node) is body and module.attribute_of(node) in ("resize_", "resize_as_")
        for where, node in reshapes
    ):
        return False
    trail = goes_to(Site(module, call))
    if not trail.is_complete or any(place.slots or isinstance(place.node, ast.Attribute) for place in trail.steps):
        return False
    if not all(isinstance(target, ast.Name) for target in assignment_targets(module, call)):
        return False
    # A method of the result may give the same object to another name.
    uses = [place.node for place in trail.steps if place.module is module and body_of(module, place.node) is body]
    if any(module.attribute_of(use) for use in uses):
        return False
    block = module.block_of(first)
    later = block[block.index(first) :]
    positions = [[index for index, held in enumerate(later) if module.contains(held, use)] for use in uses]
    if not all(positions) or any(_is_deferred(body, place.site) for place in trail.steps):
        return False
    in_use = later[: max(positions)[0] + 1]
    return not any(
        module.contains(statement, node) and not module.contains(call, node)
        for statement in in_use
        for _, node in reshapes
    )


def _is_deferred(body: ast.AST, use: Site) -> bool:
    """Whether another function reads it as a free variable, which it may do at any time."""
    function = body_of(*use)
    if not isinstance(use.node, ast.Name) or function is body:
        return False
    return any(binding.scope is not function for binding in visible_bindings(use.module, use.node.id, use.node))
