"""Reductions along a dimension, and the operations that pass the shape of their result on."""

import ast

from gradfix.analysis.graph import destinations, reads_of
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    has_unpacking,
    integer,
    is_literal,
    keyword,
)
from gradfix.analysis.torch_ops import (
    Operation,
    as_operation,
    in_arithmetic,
    operation_on,
)
from gradfix.analysis.values import Kind, tables, values_of

REDUCTIONS = ("sum", "prod", "mean", "std", "var", "norm", "max", "min", "median", "mode", "kthvalue")
_ELEMENTWISE = frozenset({*tables.ARITHMETIC, *tables.DIVISIONS, *tables.COMPARISONS})
_SAME_SHAPE = frozenset({*tables.PRESERVING, *tables.FLOATING, *tables.CASTS, *_ELEMENTWISE, "type"})


def dropped_dimension(module: Module, reduction: Operation) -> ast.expr | None:
    dim_at, keepdim_at = tables.REDUCTIONS[reduction.name]
    dim = reduction.argument(dim_at, "dim")
    if not dim or reduction.argument(keepdim_at, "keepdim") or keyword(reduction.call, "keepdims"):
        return None
    if has_unpacking(reduction.call) or isinstance(dim, ast.Tuple | ast.List):
        return None
    # The second argument of `max` may be another tensor.
    is_dimension = integer(dim) is not None or keyword(reduction.call, "dim") or reduction.name not in ("max", "min")
    return dim if is_dimension or values_of(module, dim).certainly(Kind.NUMBER) else None


def result_parts(module: Module, reduction: Operation) -> list[Site]:
    """The reduction itself, or the values and indices that it returns."""
    if reduction.name not in tables.WITH_INDICES:
        return [Site(module, reduction.call)]
    found = []
    for where, use in destinations(Site(module, reduction.call)):
        parent = where.parent(use)
        found += [Site(where, parent)] if isinstance(parent, ast.Subscript | ast.Attribute) else []
        for target in assignment_targets(where, use):
            found += [read for part in getattr(target, "elts", ()) for read in reads_of(Site(where, part)) or ()]
    return found


def same_shape_after(module: Module, node: ast.AST) -> ast.AST | None:
    parent, operation = module.parent(node), operation_on(module, node)
    if operation and operation.name.removesuffix("_") in _SAME_SHAPE:
        return operation.call
    if module.attribute_of(node) == "data" or isinstance(parent, ast.UnaryOp):
        return parent
    if isinstance(parent, ast.Compare) and all(map(is_literal, parent.comparators)):
        return parent
    if isinstance(parent, ast.BinOp):
        other = values_of(module, parent.right if parent.left is node else parent.left)
        if not other.seen_as(Kind.TENSOR):
            return in_arithmetic(module, node, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
    return None


def same_shape_operands(module: Module, node: ast.AST) -> list[ast.expr]:
    operation = as_operation(module, node)
    if operation and operation.name.removesuffix("_") in _SAME_SHAPE:
        return [operation.operand]
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        return [node.left, node.right]
    return [node.value] if isinstance(node, ast.Attribute) and node.attr == "data" else []
