"""Hands the smallest fragment to libcst, and turns what comes back into the parts of an edit.

Existing code stands in new statements as a hole. Existing lines that libcst moves are copied by span, behind the
indentation that libcst gave them. So other edits still nest in both, and libcst cannot alter their bytes.
"""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gradfix.analysis.syntax import Module
from gradfix.model import Edit, Span
from gradfix.rewrite.code import Code, Parts, fill, hole
from gradfix.rewrite.lines import indent_of, indent_step, line_end, line_start, statement_span

if TYPE_CHECKING:
    from gradfix.rewrite.trees.blocks import Depth

# A string is the text of statements or comments, with four spaces a level.
Statement = Code | str


def depth_of(module: Module, statement: ast.stmt | None) -> Depth:
    """The depth of a statement's block, or with None of the top level."""
    from gradfix.rewrite.trees.blocks import Depth

    return Depth(indent_of(module, statement) if statement else "", indent_step(module))


def templates(statements: Sequence[Statement]) -> tuple[tuple[str, ...], list[Parts]]:
    """The text of each statement for libcst, and what fills the holes."""
    texts = [hole(number) if isinstance(new, Code) else textwrap.dedent(new) for number, new in enumerate(statements)]
    return tuple(texts), [new.parts if isinstance(new, Code) else () for new in statements]


def needs_of(statements: Sequence[Statement]) -> list[Edit]:
    return [edit for new in statements if isinstance(new, Code) for edit in new.needs]


def as_lines(module: Module, statements: Sequence[Statement], beside: ast.stmt | None) -> Parts:
    """Whole lines for the block that holds `beside`, or with None for the top level."""
    from gradfix.rewrite.trees.blocks import lines

    texts, operands = templates(statements)
    return fill(lines(texts, depth_of(module, beside)), operands)


def as_one_line(statements: Sequence[Statement]) -> Parts:
    from gradfix.rewrite.trees.blocks import one_line

    texts, operands = templates(statements)
    return fill(one_line(texts), operands)


def lines_of(module: Module, statements: Sequence[ast.stmt]) -> Span:
    start = line_start(module, statement_span(module, statements[0]).start)
    return Span(start, line_end(module, module.span(statements[-1]).end))


def reshaped(module: Module, lines: Span, new_text: str, operands: Sequence[Parts] = ()) -> Parts:
    """`new_text`, which ends with the old `lines` at another depth."""
    old_lines = module.text[lines.start : lines.end].split("\n")[:-1]
    new_lines = new_text.split("\n")[:-1]
    added = len(new_lines) - len(old_lines)
    parts, end = list(fill("".join(f"{line}\n" for line in new_lines[:added]), operands)), lines.start
    for old, new in zip(old_lines, new_lines[added:], strict=True):
        start, end = end, end + len(old) + 1
        if old == new or not old.strip():
            parts.append(Span(start, end))
            continue
        code = new.lstrip()
        # `elif` may have become `if`. Any other difference is libcst's own, as in `except E :`.
        kept = code if old.endswith(code) else old.lstrip()
        parts += [new.removesuffix(code), Span(end - len(kept) - 1, end)]
    return tuple(parts)


def relocated(module: Module, lines: Span, statement: ast.stmt, beside: ast.stmt) -> Parts:
    """The lines of a statement, for the block that holds `beside`."""
    from gradfix.rewrite.trees.blocks import moved

    source = module.text[lines.start : lines.end]
    return reshaped(module, lines, moved(source, depth_of(module, statement), indent_of(module, beside)))
