"""The places that take text, and raise an error for bytes."""

import ast

from gradfix.analysis.syntax import Module
from gradfix.analysis.values import TEXT_FILE, Kind, operand_values


def same_kind(module: Module, node: ast.AST) -> ast.AST | None:
    """The call that gives text for text and bytes for bytes."""
    keeps = module.attribute_of(node) in ("strip", "lstrip", "rstrip", "lower", "upper")
    return module.call_of(module.parent(node)) if keeps else None


def rejects_bytes(module: Module, use: ast.AST, is_item: bool) -> bool:
    match module.parent(use):
        case ast.BinOp(left, ast.Add(), right) | ast.AugAssign(left, ast.Add(), right) if not is_item:
            return operand_values(module, right if left is use else left).certainly(Kind.STRING)
        case ast.Call(ast.Attribute(owner, "join")) if is_item:
            return operand_values(module, owner).certainly(Kind.STRING)
        case ast.Call(ast.Attribute(owner, "write")) if not is_item:
            return operand_values(module, owner).each == {TEXT_FILE}
        case ast.Attribute(_, "split" | "replace" | "startswith" | "endswith") as method if not is_item:
            given = getattr(module.call_of(method), "args", [])
            return bool(given) and operand_values(module, given[0]).certainly(Kind.STRING)
    return False
