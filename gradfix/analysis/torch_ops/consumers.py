"""Follows a value forward, through variables, containers, calls and chosen operations, to where it is used."""

import ast
from collections.abc import Callable, Sequence

from gradfix.analysis.graph import Mark, Place, Trail, follow, later_places, reads_of
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.syntax import Module, Site, last_name, walk
from gradfix.analysis.torch_ops.operations import operation_on
from gradfix.analysis.torch_ops.table import operations_with, words

_REARRANGEMENTS = (
    operations_with("view", "detached") | operations_with("conversion", element="same") | words("repeat clone Variable")
)


def consumers(site: Site, carry: Callable[[Module, ast.AST], ast.AST | None]) -> list[Site]:
    """The places where the value is used for something other than being moved, reshaped or carried on."""

    def step(place: Place) -> Sequence[Place | Mark]:
        module, node, slots = place
        if (operation := operation_on(module, node)) and operation.name in ("cat", "stack"):
            return [Place(module, operation.call)]
        if not slots and (carried := _rearranged(module, node) or carry(module, node)):
            return [Place(module, carried)]
        if len(slots) > DEEPEST_NESTING:
            return []
        is_iterated = not slots and getattr(module.parent(node), "iter", None) is node
        return later_places(Place(module, node, (None,)) if is_iterated else place)

    trail = follow([Place(*site)], step)
    uses = [end for end in (*trail.ends, *trail.lost) if not (end.slots and end.module.attribute_of(end.node))]
    return list(dict.fromkeys(_item_used(trail, use) for use in uses))


def _item_used(trail: Trail[Place], use: Place) -> Site:
    """`mask`, and not the tuple, in `x[mask, 0]`."""
    before = trail.steps[use]
    return before.site if use.slots and before and before.module.parent(before.node) is use.node else use.site


def _rearranged(module: Module, node: ast.AST) -> ast.AST | None:
    """The expression that holds the same elements as `node`, or some of them."""
    parent = module.parent(node)
    if isinstance(parent, ast.Subscript) and parent.value is node and isinstance(parent.ctx, ast.Load):
        return parent
    if not (operation := operation_on(module, node)):
        return parent if module.attribute_of(node) in ("data", "T") else None
    target = operation.argument(0, "device") if operation.name == "to" else None
    changes_device = target and any("device" in (last_name(part) or "").lower() for part in walk(target))
    return operation.call if operation.name in _REARRANGEMENTS or changes_device else None


def in_arithmetic(module: Module, node: ast.AST, *operators: type[ast.operator]) -> ast.AST | None:
    """The operation, among these, that has `node` as an operand."""
    parent = module.parent(node)
    return parent if isinstance(parent, ast.BinOp) and isinstance(parent.op, operators) else None


def after_update(module: Module, statement: ast.AugAssign) -> list[Site]:
    """The places that read what `x += ...` leaves."""
    return reads_of(Site(module, statement.target)) or []


def index_holder(module: Module, node: ast.AST) -> ast.Subscript | None:
    """The subscript in which `node` is an index."""
    index = module.parent(node) if isinstance(module.parent(node), ast.Tuple) else node
    parent = module.parent(index)
    return parent if isinstance(parent, ast.Subscript) and parent.slice is index else None
