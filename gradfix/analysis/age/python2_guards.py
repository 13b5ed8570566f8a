"""Recognises code that already chooses between Python 2 and Python 3."""

import ast
import re

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.syntax import Module, caught_names, last_name, per_module, walk

_VERSION_FLAG = re.compile(r"_*(?:is_?|on_|using_)?py(?:thon)?_?[23]\d?k?_*|__package__", re.IGNORECASE)
_BROAD_ERRORS = {"ImportError", "Exception", "BaseException"}


@per_module
def futures(module: Module) -> frozenset[str]:
    """The features that the file imports from `__future__`."""
    imports = [statement for statement in module.tree.body if isinstance(statement, ast.ImportFrom)]
    return frozenset(alias.name for origin in imports if origin.module == "__future__" for alias in origin.names)


def handles_both(module: Module, node: ast.AST, error: str = "") -> bool:
    """Whether `node` runs only after a check of the Python version, or in a `try` that expects it to raise `error`."""
    child, name = node, last_name(node.func if isinstance(node, ast.Call) else node)
    for parent in module.ancestors(node):
        test = parent.test if isinstance(parent, ast.If | ast.IfExp) else child
        if test is not child and any(_asks_version(part, name) for part in walk(test)):
            return True
        if error and isinstance(parent, ast.Try) and child not in parent.finalbody and _expects(parent, error):
            return True
        child = parent
    return is_fallback(module, node)


def _asks_version(node: ast.AST, guarded_name: str | None) -> bool:
    match node:
        case ast.Compare(left=ast.Name(id="str" | "bytes"), comparators=[ast.Name(id="str" | "bytes")]):
            return True
        case ast.Call(func=ast.Name(id="hasattr"), args=[_, ast.Constant(value=str(name))]):
            return name.strip("_") == guarded_name
    return bool(_VERSION_FLAG.fullmatch(last_name(node) or ""))


def _expects(statement: ast.Try, error: str) -> bool:
    caught = caught_names(*statement.handlers)
    # A broad handler is meant for something else, unless the body does nothing but try a name.
    return error in caught or (bool(caught & _BROAD_ERRORS) and all(map(_only_probes, statement.body)))


def _only_probes(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.Assign):
        return isinstance(statement.value, ast.Name | ast.Attribute | ast.Tuple | ast.Constant)
    return isinstance(statement, ast.Import | ast.ImportFrom)
