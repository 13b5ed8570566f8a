"""Before Python 3.12, `ast` gives wrong positions inside some f-strings. Nothing there can be edited."""

import ast
import sys

from gradfix.analysis.syntax import Module, walk


def misplaced_fstring(module: Module, node: ast.AST) -> ast.JoinedStr | None:
    """The f-string around `node`, if its parts are not where `ast` says."""
    if sys.version_info >= (3, 12) or not isinstance(node, ast.expr | ast.keyword):
        return None
    strings = [above for above in module.ancestors(node) if isinstance(above, ast.JoinedStr)]
    if not strings:
        return None
    fields = [node.value for node in walk(strings[-1]) if isinstance(node, ast.FormattedValue)]
    return None if all(_is_in_place(module, field) for field in fields) else strings[-1]


def _is_in_place(module: Module, node: ast.expr) -> bool:
    try:
        return ast.dump(ast.parse(f"({module.source(node)})", mode="eval").body) == ast.dump(node)
    except (SyntaxError, IndexError):
        return False
