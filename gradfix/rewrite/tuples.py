"""Turns a list display into a tuple."""

import ast

from gradfix.analysis.module import Module
from gradfix.model import Edit, Span


def list_to_tuple(module: Module, node: ast.List) -> list[Edit]:
    start, end = module.span(node)
    last = module.span(node.elts[-1]).end if node.elts else start + 1
    needs_comma = len(node.elts) == 1 and "," not in module.text[last:end].partition("#")[0]
    if needs_comma and ")" in module.text[last:end]:
        return [Edit(module.path, start, end, ("(", module.span(node.elts[0]), ",)"))]
    return [Edit(module.path, start, end, ("(", Span(start + 1, last), "," * needs_comma, Span(last, end - 1), ")"))]
