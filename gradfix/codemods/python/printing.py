"""GF308."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import futures, handles_both, python2_fix, shows_python2
from gradfix.analysis.syntax import Module, has_unpacking, visible_bindings
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace, string


@rule("GF308", "print-statement", triggers=("print",))
def print_statement(module: Module) -> Iterator[Diagnostic]:
    """A `print` statement that Python 3 parses as something else.

    `print >>log, text` is a shift inside a tuple, and `print ("%d") % n` formats the `None` that the call returns.
    Both raise `TypeError`. A bare `print` does nothing, and is repaired in a project whose source shows Python 2.

    Before:

    ```python
    print >>log, "epoch", epoch
    print("loss: %f") % loss
    ```

    After:

    ```python
    print("epoch", epoch, file=log)
    print("loss: %f" % loss)
    ```
    """
    for name in module.names("print"):
        parent = module.parent(name)
        if isinstance(parent, ast.Call) and isinstance(module.parent(parent), ast.Expr):
            continue
        statement = module.statement_of(name)
        if not isinstance(statement, ast.Expr) or module.span(statement).start != module.span(name).start:
            continue
        if visible_bindings(module, "print", name) or handles_both(module, name):
            continue
        if edits := _repair(module, name, statement.value):
            fix = python2_fix(module, edits) if statement.value is name else Fix.safe(edits)
            yield Diagnostic(name, "`print` is a function in Python 3.", fix)


def _repair(module: Module, name: ast.Name, whole: ast.expr) -> list[Edit]:
    parent = module.parent(name)
    if whole is name:
        is_old = "print_function" not in futures(module) and shows_python2(module)
        return replace(module, name, "print()") if is_old else []
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.RShift):
        return _to_stream(module, parent, whole)
    if not isinstance(parent, ast.Call) or len(parent.args) != 1 or parent.keywords or has_unpacking(parent):
        return []
    if not isinstance(module.parent(parent), ast.BinOp | ast.Attribute | ast.Subscript):
        return []
    items = whole.elts if isinstance(whole, ast.Tuple) else [whole]
    return replace(module, parent, "{}", parent.args[0]) + _as_call(module, whole, items, [])


def _to_stream(module: Module, shift: ast.BinOp, whole: ast.expr) -> list[Edit]:
    items = whole.elts if isinstance(whole, ast.Tuple) else [whole]
    return _as_call(module, whole, items[1:], [shift.right]) if items[0] is shift else []


def _as_call(module: Module, whole: ast.expr, items: list[ast.expr], stream: list[ast.expr]) -> list[Edit]:
    arguments = ["{}"] * len(items)
    if module.source(whole).endswith(",") and items:
        ends_line = isinstance(last := items[-1], ast.Constant) and str(last.value).endswith("\n")
        arguments.append(f"end={string(module, '' if ends_line else ' ')}")
    arguments += ["file={}"] * len(stream)
    return replace(module, whole, f"print({', '.join(arguments)})", *items, *stream)
