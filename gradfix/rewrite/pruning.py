"""Removes statements without leaving an empty `else`, `if` or `with torch.no_grad()` behind."""

import ast
from collections.abc import Sequence

from gradfix.analysis.syntax import Module, called_name, last_name, walk
from gradfix.model import Edit
from gradfix.rewrite.lines import ends_line, line_end, line_start, starts_line
from gradfix.rewrite.statements import is_elif, remove_statements

_TYPE_TESTS = ("isinstance", "type", "is_tensor")


def prune_statements(module: Module, statements: Sequence[ast.stmt]) -> list[Edit]:
    """Remove statements of one block. If they are all of it, a header that does nothing goes too."""
    parent, block = module.parent(statements[0]), module.block_of(statements[0])
    if len(statements) < len(block) or not starts_line(module, block[0]) or not ends_line(module, block[-1]):
        return remove_statements(module, *statements)
    if isinstance(parent, ast.If) and block is parent.orelse:
        start = line_end(module, module.span(parent.body[-1]).end)
        is_right_below = start == line_start(module, line_start(module, module.span(block[0]).start) - 1)
        if is_right_below:
            return [Edit(module.path, start, line_end(module, module.span(block[-1]).end))]
    elif isinstance(parent, ast.If | ast.With) and _has_idle_header(module, parent):
        return remove_statements(module, parent)
    return remove_statements(module, *statements)


def _has_idle_header(module: Module, statement: ast.If | ast.With) -> bool:
    if isinstance(statement, ast.With):
        subjects = [item.context_expr for item in statement.items]
        return all(isinstance(subject, ast.Call) and last_name(subject.func) == "no_grad" for subject in subjects)
    actions = [node for node in walk(statement.test) if isinstance(node, ast.Call | ast.NamedExpr)]
    has_effect = any(called_name(action) not in _TYPE_TESTS for action in actions)
    return not (has_effect or statement.orelse or is_elif(module, statement))
