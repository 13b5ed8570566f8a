"""Methods that stand in for an implementation."""

import ast

from gradfix.analysis.syntax import code_statements, falls_through, is_none, last_name, walk


def only_raises(method: ast.FunctionDef) -> bool:
    """Whether no call of the method returns."""
    for count, statement in enumerate(method.body, 1):
        if not falls_through([statement]):
            return not any(isinstance(node, ast.Return) for earlier in method.body[:count] for node in walk(earlier))
    return False


def is_stub(method: ast.FunctionDef) -> bool:
    """Whether the method only raises, or does nothing."""
    return only_raises(method) or all(map(_does_nothing, code_statements(method)))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(value):
            return value is None or is_none(value) or last_name(value) == "NotImplemented"
        case ast.Expr(ast.Call(func)):
            return last_name(func) in ("print", "warn", "warning")
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False
