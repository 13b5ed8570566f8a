"""The values that a reduction's result meets element by element, and would broadcast against."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Mark, callees, comes_from, follow, goes_to
from gradfix.analysis.syntax import (
    Module,
    Site,
    integer,
    is_target,
)
from gradfix.analysis.torch_ops import (
    OPERATIONS,
    Operation,
    as_operation,
    in_arithmetic,
    operation_on,
    operation_taking,
)
from gradfix.analysis.values import Kind, tables, values_of
from gradfix.codemods.api.kept_dimension.reductions import (
    REDUCTIONS,
    dropped_dimension,
    result_parts,
    same_shape_after,
    same_shape_operands,
)


def partner_of_unknown_shape(module: Module, first: Operation) -> Site | None:
    """A value that the result meets element by element, and that may be a tensor of another rank.

    Reductions that meet only each other keep their dimension together.
    """

    def step(site: Site) -> Iterator[Site | Mark]:
        reduction = first if site.node is first.call else _repairable(*site)
        if not reduction:
            yield Mark.END
            return
        rank = values_of(site.module, reduction.operand).rank
        uses = [use for result in result_parts(site.module, reduction) for use in goes_to(result, _combined).steps]
        for where, node, slots in uses:
            for partner in () if slots else _partners(where, node):
                yield from _other_shapes(Site(where, partner), rank)

    return next(iter(follow([Site(module, first.call)], step, until=lambda trail: trail.ends).ends), None)


def _repairable(module: Module, node: ast.AST) -> Operation | None:
    found = as_operation(module, node)
    if not found or found.name not in REDUCTIONS or not integer(dropped_dimension(module, found)):
        return None
    return found if found.is_function or values_of(module, found.operand).certainly(Kind.TENSOR) else None


def _combined(module: Module, node: ast.AST) -> ast.AST | None:
    return same_shape_after(module, node) or in_arithmetic(module, node, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


def _other_shapes(value: Site, rank: int | None) -> list[Site]:
    """What gives the value its shape, apart from single numbers and from tensors that have this rank."""

    def fits(site: Site) -> bool:
        values = values_of(*site).without(Kind.STRING, Kind.NONE)
        return all(seen.has_one_element or (rank and seen.rank == rank) for seen in values.each)

    if fits(value):
        return []
    if is_target(value.node):
        return [value]
    trail = comes_from(value, lambda module, node: same_shape_operands(module, node) or None)
    sources = [place.site for place in (*trail.ends, *trail.lost) if not fits(place.site)]
    return sources if sources and all(_repairable(*source) for source in sources) else [value]


def _partners(module: Module, node: ast.AST) -> list[ast.expr]:
    """The other operands of an operator, of an elementwise operation, or of a call that may be a loss."""
    parent, taker = module.parent(node), operation_on(module, node) or operation_taking(module, node)
    operands: list[ast.expr] = []
    if isinstance(parent, ast.BinOp) and not isinstance(parent.op, ast.MatMult):
        operands = [parent.left, parent.right]
    elif isinstance(parent, ast.Compare):
        operands = [parent.left, *parent.comparators]
    elif isinstance(parent, ast.AugAssign):
        operands = [parent.target, parent.value]
    elif isinstance(parent, ast.Assign) and isinstance(part := parent.targets[0], ast.Subscript):
        is_of_tensor = isinstance(part.slice, ast.Tuple) or values_of(module, part.value).seen_as(Kind.TENSOR)
        operands = [part] if is_of_tensor else []
    elif taker and (facts := OPERATIONS.get(taker.name.removesuffix("_"))) and taker.name not in tables.LOSS_FUNCTIONS:
        operands = [taker.operand, *taker.call.args] if facts.shape == "broadcast" or taker.name == "copy_" else []
    elif isinstance(parent, ast.Call) and node in parent.args[:2] and not callees(module, parent):
        operands = parent.args[:2]
    return [operand for operand in operands if operand is not node]
