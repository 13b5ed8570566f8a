"""Turns a division into a floor division."""

import ast

from gradfix.analysis.module import Module
from gradfix.model import Edit
from gradfix.rewrite.lines import comments_in


def floor_divide(module: Module, division: ast.BinOp | ast.AugAssign) -> list[Edit]:
    """`/` becomes `//`, and `/=` becomes `//=`. They bind alike, so nothing else changes."""
    left, right = (
        (division.left, division.right) if isinstance(division, ast.BinOp) else (division.target, division.value)
    )
    start, end = module.span(left).end, module.span(right).start
    comments = comments_in(module, start, end)
    slashes = (offset for offset in range(start, end) if module.text[offset] == "/")
    slash = next(offset for offset in slashes if not any(each.start <= offset < each.end for each in comments))
    return [Edit(module.path, slash, slash + 1, ("//",))]
