"""Code that already copes with both an old and a new library: fallbacks, `hasattr` tests and version checks."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    caught_names,
    falls_through,
    is_name,
    last_name,
    per_module,
    per_round,
    walk,
)

_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
_ANY_ERROR = {"Exception", "BaseException"}
_VERSIONS = re.compile(r"__version__|version_info|python_version\w*|(?i:(py)?torch|numpy|np)_(?i:ver|major|minor)\w*")
_FLAGS_TODAY = {"PY2": False, "PY3": True}
# How many assignments a flag such as `OLD = MAJOR < 1` is followed through.
_DEPTH = 3


def is_fallback(module: Module, node: ast.AST) -> bool:
    """Whether the code is there for old libraries alone, with another path for today's."""
    if any(isinstance(above, ast.Try) and _tries_both(module, above, node) for above in module.ancestors(node)):
        return True
    return any(_may_exclude_today(module, test, needed) for test, needed in conditions_of(module, node))


def conditions_of(module: Module, node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """The tests on the way to the node, each with the result that leads there."""
    child = node
    for parent in module.ancestors(node):
        if isinstance(parent, ast.If | ast.IfExp | ast.While) and child is not parent.test:
            yield parent.test, child in (parent.body if isinstance(parent.body, list) else [parent.body])
        if isinstance(parent, ast.BoolOp) and isinstance(child, ast.expr):
            yield from ((part, isinstance(parent.op, ast.And)) for part in parent.values[: parent.values.index(child)])
        if isinstance(child, ast.stmt):
            block, index = module.place_of(child)
            yield from ((test, False) for position, test in _early_exits(module, block[0]) if position < index)
        child = parent


@per_module
def _early_exits(module: Module, first: ast.stmt) -> list[tuple[int, ast.expr]]:
    """The tests that leave the block which `first` opens, each with its position."""
    choices = [(index, choice) for index, choice in enumerate(module.block_of(first)) if isinstance(choice, ast.If)]
    leaving = [(index, choice) for index, choice in choices if isinstance(choice.body[-1], ast.Return | ast.Continue)]
    return [(index, choice.test) for index, choice in leaving if falls_through(choice.orelse)]


@per_round(on_cycle=False)
def _may_exclude_today(module: Module, test: ast.expr, needed: bool, depth: int = _DEPTH) -> bool:
    match test:
        case ast.UnaryOp(op=ast.Not()):
            return _may_exclude_today(module, test.operand, not needed, depth)
        case ast.BoolOp():
            settles_alone = isinstance(test.op, ast.And) == needed
            return (any if settles_alone else all)(_may_exclude_today(module, v, needed, depth) for v in test.values)
        case ast.Name() | ast.Attribute():
            if last_name(test) in _FLAGS_TODAY:
                return _FLAGS_TODAY[last_name(test) or ""] != needed
            values = _values_of_flag(module, test) if depth else []
            return len(values) == 1 and _may_exclude_today(values[0][0], values[0][1], needed, depth - 1)
        case ast.Call(ast.Name("hasattr"), [owner, _]):
            return bool(qualified_name(module, owner))
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(), ast.Constant(None)]):
            return not needed and bool(qualified_name(module, owner))
        case ast.Compare(value, [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
            return _may_exclude_today(module, value, needed == isinstance(operator, ast.IsNot), depth)
    return _reads_version(module, test, depth) and _result_today(module, test) != needed


def _values_of_flag(module: Module, flag: ast.AST) -> list[tuple[Module, ast.expr]]:
    found = origins(Site(module, flag))
    return [(where, node) for where, node in found if node is not flag and isinstance(node, ast.expr)]


def _reads_version(module: Module, test: ast.AST, depth: int = _DEPTH) -> bool:
    names = [node for node in walk(test) if isinstance(node, ast.Name | ast.Attribute)]
    is_of_python = any(module.attribute_of(node) == "version" for node in names if is_name(node, "sys"))
    if is_of_python or any(_VERSIONS.fullmatch(last_name(node) or "") for node in names):
        return True
    variables = [node for node in names if isinstance(node, ast.Name)] if depth else []
    return any(_reads_version(*value, depth - 1) for mention in variables for value in _values_of_flag(module, mention))


def _result_today(module: Module, test: ast.expr) -> bool | None:
    """A version check's result, given that it names an older release than today's. None if its form does not say."""
    if isinstance(test, ast.Call) and last_name(test.func) == "startswith":
        return False if ast.unparse(test.args[0]).startswith(("'0", "'1")) else None
    if not isinstance(test, ast.Compare) or len(test.ops) > 1:
        return None
    operator, other = test.ops[0], test.comparators[0]
    if isinstance(operator, ast.Eq | ast.NotEq):
        major = ast.unparse(other).strip("'(")[:1]
        current = "3" if "sys." in ast.unparse(test.left) else "2"
        return (major == current) == isinstance(operator, ast.Eq) if major.isdigit() else None
    if isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return isinstance(operator, ast.Gt | ast.GtE) == _reads_version(module, test.left)
    return None


def _tries_both(module: Module, attempt: ast.Try, node: ast.AST) -> bool:
    """A `try` that merely happens to hold the node would hide its failure, so it does not count."""
    statement = module.statement_of(node)
    if any(module.contains(tried, node) for tried in (*attempt.orelse, *attempt.finalbody)):
        return False
    caught = caught_names(*attempt.handlers)
    if isinstance(statement, ast.Import | ast.ImportFrom):
        is_direct = module.parent(statement) in (attempt, *attempt.handlers)
        return bool(caught & _IMPORT_ERRORS or (is_direct and caught & _ANY_ERROR and len(attempt.body) <= 3))
    in_body = any(module.contains(tried, node) for tried in attempt.body)
    if caught & _IMPORT_ERRORS and not in_body:
        return any(isinstance(tried, ast.Import | ast.ImportFrom) for tried in attempt.body)
    if len(attempt.body) > 1 or not caught & {"AttributeError", "TypeError", "RuntimeError", *_ANY_ERROR}:
        return False
    if isinstance(statement, ast.Assign | ast.Expr) and statement.value is node and not isinstance(node, ast.Call):
        return True
    other_side = [tried for handler in attempt.handlers for tried in handler.body] if in_body else attempt.body
    return "AttributeError" in caught and any(_uses_library(module, tried) for tried in other_side)


def _uses_library(module: Module, statement: ast.stmt) -> bool:
    names = [qualified_name(module, node) or "builtins." for node in walk(statement)]
    return any(not name.startswith("builtins.") for name in names)
