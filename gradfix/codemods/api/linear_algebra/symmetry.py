"""Whether it matters which triangle of a matrix gets the gradient.

`potrf` and `symeig` gave it all to the triangle that they read; their successors share it between both.
"""

import ast

from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, is_literal, last_name, same_code
from gradfix.analysis.values import Kind, values_of

_ASKS_FOR_GRADIENT = ("requires_grad", "requires_grad_", "retain_grad", "register_hook")
_DEPTH = 5


def either_triangle_will_do(module: Module, matrix: ast.expr, depth: int = _DEPTH) -> bool:
    """Whether the matrix is symmetric by construction, or cut off from the graph."""
    is_watched = any(same_code(each.value, matrix) for each in module.attributes(*_ASKS_FOR_GRADIENT))
    sources = origins(Site(module, matrix)) if depth and not is_watched else ()
    return bool(sources) and all(_is_settled(*each, depth - 1) for each in sources)


def _is_settled(module: Module, node: ast.AST, depth: int) -> bool:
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
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
            return all(
                _is_number(module, each) or either_triangle_will_do(module, each, depth) for each in (left, right)
            )
    return False


def _is_number(module: Module, node: ast.expr) -> bool:
    return is_literal(node) or values_of(module, node).certainly(Kind.NUMBER)


def _are_transposes(first: ast.expr, second: ast.expr) -> bool:
    return _is_transpose_of(first, second) or _is_transpose_of(second, first)


def _is_transpose_of(node: ast.expr, matrix: ast.expr) -> bool:
    method = node.func if isinstance(node, ast.Call) and not node.args else node
    is_transpose = isinstance(method, ast.Attribute) and last_name(method) in ("t", "T", "mT")
    is_stable = not any(isinstance(each, ast.Call) for each in ast.walk(matrix))
    return is_transpose and is_stable and isinstance(method, ast.Attribute) and same_code(method.value, matrix)
