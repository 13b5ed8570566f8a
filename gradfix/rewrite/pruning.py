"""Removes statements without leaving an empty `else` behind."""

import ast
from collections.abc import Sequence

from gradfix.analysis.module import Module
from gradfix.model import Edit
from gradfix.rewrite.lines import ends_line, line_end, line_start, starts_line
from gradfix.rewrite.statements import remove_statements


def prune_statements(module: Module, statements: Sequence[ast.stmt]) -> list[Edit]:
    """Remove statements of one block. If they are all of an `else`, that goes too."""
    parent, block = module.parent(statements[0]), module.block_of(statements[0])
    is_whole_else = isinstance(parent, ast.If) and block is parent.orelse and len(statements) == len(block)
    if not (
        is_whole_else and isinstance(parent, ast.If) and starts_line(module, block[0]) and ends_line(module, block[-1])
    ):
        return remove_statements(module, *statements)
    start = line_end(module, module.span(parent.body[-1]).end)
    header = line_start(module, line_start(module, module.span(block[0]).start) - 1)
    if header != start:
        return remove_statements(module, *statements)
    return [Edit(module.path, start, line_end(module, module.span(block[-1]).end))]
