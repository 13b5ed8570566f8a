"""Verbs for operators and their operands."""

import ast

from gradfix.analysis.syntax import Module
from gradfix.model import Edit
from gradfix.rewrite.code import Operand, expression, replace
from gradfix.rewrite.lines import comments_in
from gradfix.rewrite.precedence import needs_parentheses


def replace_group(module: Module, node: ast.AST, template: str, *operands: Operand) -> list[Edit]:
    """Like `replace`, but `(a > 0) + b` becomes `(a > 0).byte() + b` and not `((a > 0).byte()) + b`."""
    start, end = module.span(node)
    parent, text = module.parent(node), module.text
    is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Attribute)
    is_group = is_operand and text[start - 1 : start] == "(" and text[end : end + 1] == ")"
    touches_keyword = text[start - 2 : start - 1].isalnum() or text[end + 1 : end + 2].isalnum()
    code = expression(module, template, *operands)
    if not is_group or touches_keyword or "\n" in text[start:end] or needs_parentheses(code.shape, parent, node):
        return replace(module, node, template, *operands)
    return [Edit(module.path, start - 1, end + 1, code.parts), *code.needs]


def floor_divide(module: Module, division: ast.BinOp | ast.AugAssign) -> list[Edit]:
    """`/` becomes `//`, and `/=` becomes `//=`. They bind alike, so nothing else changes."""
    left, right = (
        (division.left, division.right) if isinstance(division, ast.BinOp) else (division.target, division.value)
    )
    start, end = module.span(left).end, module.span(right).start
    comments = comments_in(module, start, end)
    slashes = (offset for offset in range(start, end) if module.text[offset] == "/")
    slash = next(offset for offset in slashes if not any(comment.start <= offset < comment.end for comment in comments))
    return [Edit(module.path, slash, slash + 1, ("//",))]
