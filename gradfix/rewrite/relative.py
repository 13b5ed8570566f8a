"""Verbs that make imports relative."""

import ast
from collections.abc import Sequence

from gradfix.analysis.syntax import Module
from gradfix.model import Edit, Span
from gradfix.rewrite.lines import indent_of, indent_step, line_end, line_start
from gradfix.rewrite.statements import block_text, can_wrap, reindented


def make_relative(module: Module, statement: ast.ImportFrom) -> list[Edit]:
    """`from a import b` becomes `from .a import b`."""
    first = (statement.module or "").partition(".")[0]
    start = module.text.index(first, module.span(statement).start + len("from"))
    return [Edit(module.path, start, start, (".",))]


def branch_on_package(module: Module, statements: Sequence[ast.stmt], in_package: Sequence[str]) -> list[Edit]:
    """Run others in place of a run of statements when the file is part of a package. No edits if they share a line."""
    if not can_wrap(module, statements):
        return []
    start, end = module.span(statements[0]).start, module.span(statements[-1]).end
    lines, indent = Span(line_start(module, start), line_end(module, end)), indent_of(module, statements[0])
    header = block_text(module, "\n    ".join(["if __package__:", *in_package]) + "\nelse:", indent)
    return [Edit(module.path, *lines, (header, *reindented(module, lines, indent, indent + indent_step(module))))]
