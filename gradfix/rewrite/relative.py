"""Verbs that make imports relative."""

import ast
from collections.abc import Sequence

from gradfix.analysis.syntax import Module
from gradfix.model import Edit
from gradfix.rewrite.fragments import depth_of, lines_of, reshaped
from gradfix.rewrite.statements import can_wrap


def make_relative(module: Module, statement: ast.ImportFrom) -> list[Edit]:
    """`from a import b` becomes `from .a import b`."""
    first = (statement.module or "").partition(".")[0]
    start = module.text.index(first, module.span(statement).start + len("from"))
    return [Edit(module.path, start, start, (".",))]


def branch_on_package(module: Module, statements: Sequence[ast.stmt], in_package: Sequence[str]) -> list[Edit]:
    """Run others in place of a run of statements when the file is part of a package. No edits if they share a line."""
    from gradfix.rewrite.trees.blocks import as_alternative

    if not can_wrap(module, statements):
        return []
    lines, depth = lines_of(module, statements), depth_of(module, statements[0])
    new_text = as_alternative(module.text[lines.start : lines.end], depth, "__package__", tuple(in_package))
    return [Edit(module.path, *lines, reshaped(module, lines, new_text))]
