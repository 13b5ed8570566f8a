"""Moves a definition into a class, or renames it."""

import ast

from gradfix.analysis.syntax import Module
from gradfix.model import Edit, Span
from gradfix.rewrite.fragments import relocated
from gradfix.rewrite.lines import line_end, line_start
from gradfix.rewrite.statements import start_with_comments


def move_into_class(module: Module, definition: ast.FunctionDef, cls: ast.ClassDef) -> list[Edit]:
    """Make a function, with the comments above it, a method. It must not be the only statement of its block."""
    start, end = start_with_comments(module, definition), line_end(module, module.span(definition).end)
    lines = relocated(module, Span(start, end), definition, cls.body[0])
    while module.text[line_start(module, start - 1) : start].isspace():
        start = line_start(module, start - 1)
    holder = next((statement for statement in cls.body if module.contains(statement, definition)), cls)
    position = line_end(module, module.span(holder).end)
    block = module.block_of(definition)
    if position == end or (cls in block and block[block.index(definition) - 1] is cls):
        return [Edit(module.path, start, end, ("\n", *lines))]
    return [Edit(module.path, start, end), Edit(module.path, position, position, ("\n", *lines))]


def rename_function(module: Module, definition: ast.FunctionDef, name: str) -> list[Edit]:
    start = module.text.index(definition.name, module.span(definition).start + len("def"))
    return [Edit(module.path, start, start + len(definition.name), (name,))]
