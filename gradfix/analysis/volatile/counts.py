"""Whether a value is computed from comparisons and numbers alone, as an accuracy is, and so has no gradient."""

import ast

from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, assigned_value
from gradfix.analysis.torch_ops import as_operation
from gradfix.analysis.values import Kind, members, tables, values_of

_PASS_ON = frozenset({*tables.CASTS, *tables.RESHAPING, "sum", "mean", "contiguous", "cpu"})
_MOST_STEPS = 12


def is_count(module: Module, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    found = origins(Site(module, node), True) if steps else ()
    return bool(found) and all(_is_made_of_counts(*each, steps - 1) for each in found)


def _is_made_of_counts(module: Module, node: ast.AST, steps: int) -> bool:
    if isinstance(node, ast.Compare) or values_of(module, node).certainly(Kind.NUMBER):
        return True
    if isinstance(node, ast.BinOp):
        return is_count(module, node.left, steps) and is_count(module, node.right, steps)
    if operation := as_operation(module, node):
        name = operation.name.removesuffix("_")
        if name in ("mul", "div"):
            return all(is_count(module, each, steps) for each in (operation.operand, *operation.call.args))
        return name in tables.COMPARISONS or (name in _PASS_ON and is_count(module, operation.operand, steps))
    whole = node.value if isinstance(node, ast.Subscript) else assigned_value(module, module.parent(node))
    if not whole:
        return False
    return all(is_count(*each, steps) for each in members(Site(module, whole)) or [Site(module, whole)])
