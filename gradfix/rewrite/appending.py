"""A copy of a call with more arguments, for use inside other new code."""

import ast

from gradfix.analysis.module import Module
from gradfix.model import Span
from gradfix.rewrite.code import Code


def with_arguments(module: Module, call: ast.Call, text: str) -> Code:
    """A call that is written on one line, with `text` after its last argument."""
    start, end = module.span(call)
    opened = module.text[start : end - 1].rstrip()
    separator = "" if opened.endswith("(") else " " if opened.endswith(",") else ", "
    return Code((Span(start, start + len(opened)), f"{separator}{text})"), call)
