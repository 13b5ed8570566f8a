"""Whether it matters which triangle of a matrix gets the gradient.

`potrf` and `symeig` gave it all to the triangle that they read; their successors share it between both.
"""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Mark, follow, origins
from gradfix.analysis.syntax import Module, Site, is_literal, last_name, same_code
from gradfix.analysis.values import Kind, values_of

_ASKS_FOR_GRADIENT = ("requires_grad", "requires_grad_", "retain_grad", "register_hook")


def either_triangle_will_do(module: Module, matrix: ast.expr) -> bool:
    """Whether the matrix is symmetric by construction, or cut off from the graph."""
    return follow([Site(module, matrix)], _terms).is_complete


def _terms(matrix: Site) -> Iterator[Site | Mark]:
    """The matrices that have to be symmetric for this one to be."""
    watched = matrix.module.attributes(*_ASKS_FOR_GRADIENT)
    is_watched = any(same_code(node.value, matrix.node) for node in watched)
    if is_watched or not origins(matrix):
        yield Mark.LOST
    for module, node in origins(matrix):
        if _is_settled(node):
            continue
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div):
            yield from (Site(module, side) for side in (node.left, node.right) if not _is_number(module, side))
        else:
            yield Mark.LOST


def _is_settled(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="data") | ast.Call(func=ast.Attribute(attr="detach" | "eye")):
            return True
        case (
            ast.BinOp(left, ast.MatMult(), right)
            | ast.Call(func=ast.Attribute(attr="mm" | "matmul"), args=[left, right])
        ):
            return _are_transposes(left, right)
        case ast.Call(func=ast.Attribute(value=left, attr="mm" | "matmul"), args=[right]):
            return _are_transposes(left, right)
        case ast.BinOp(left, ast.Add(), right) if _are_transposes(left, right):
            return True
    return False


def _is_number(module: Module, node: ast.expr) -> bool:
    return is_literal(node) or values_of(module, node).certainly(Kind.NUMBER)


def _are_transposes(first: ast.expr, second: ast.expr) -> bool:
    return _is_transpose_of(first, second) or _is_transpose_of(second, first)


def _is_transpose_of(node: ast.expr, matrix: ast.expr) -> bool:
    method = node.func if isinstance(node, ast.Call) and not node.args else node
    is_transpose = isinstance(method, ast.Attribute) and last_name(method) in ("t", "T", "mT")
    is_stable = not any(isinstance(part, ast.Call) for part in ast.walk(matrix))
    return is_transpose and is_stable and isinstance(method, ast.Attribute) and same_code(method.value, matrix)
