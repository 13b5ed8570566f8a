"""Puts statements under `torch.no_grad()`."""

import ast
from collections.abc import Sequence

from gradfix.analysis.syntax import Module
from gradfix.model import Edit
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import can_wrap, wrap_in_block


def without_grad(module: Module, statements: Sequence[ast.stmt]) -> list[Edit]:
    """No edits if they do not have their lines to themselves."""
    manager = expression(module, "{}()", spell(module, "torch.no_grad", statements[0]))
    return wrap_in_block(module, statements, "with", manager) if can_wrap(module, statements) else []
