"""Whether a value is computed from comparisons and numbers alone, as an accuracy is, and so has no gradient."""

import ast
from collections.abc import Sequence

from gradfix.analysis.graph import Mark, follow, members, origins
from gradfix.analysis.syntax import Module, Site, assigned_value
from gradfix.analysis.torch_ops import as_operation
from gradfix.analysis.values import Kind, tables, values_of

_PASS_ON = frozenset({*tables.CASTS, *tables.RESHAPING, "sum", "mean", "contiguous", "cpu"})


def is_count(module: Module, node: ast.AST) -> bool:
    return follow([Site(module, node)], _to_operands, until=lambda trail: trail.lost).proves(bool)


def _to_operands(value: Site) -> list[Site | Mark]:
    return [step for origin in origins(value, True) for step in _operands(*origin)] or [Mark.LOST]


def _operands(module: Module, node: ast.AST) -> Sequence[Site | Mark]:
    if isinstance(node, ast.Compare) or values_of(module, node).certainly(Kind.NUMBER):
        return [Mark.END]
    if isinstance(node, ast.BinOp):
        return [Site(module, node.left), Site(module, node.right)]
    if operation := as_operation(module, node):
        name = operation.name.removesuffix("_")
        if name in ("mul", "div"):
            return [Site(module, factor) for factor in (operation.operand, *operation.call.args)]
        if name in tables.COMPARISONS:
            return [Mark.END]
        return [Site(module, operation.operand) if name in _PASS_ON else Mark.LOST]
    whole = node.value if isinstance(node, ast.Subscript) else assigned_value(module, module.parent(node))
    return (members(Site(module, whole)) or [Site(module, whole)]) if whole else [Mark.LOST]
