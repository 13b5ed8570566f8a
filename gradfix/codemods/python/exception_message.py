"""GF314."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both, is_defined_in_project, python2_fix, shows_python2
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, reaching
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.renames import spelled


@rule("GF314", "exception-message", triggers=(".message",))
def exception_message(module: Module) -> Iterator[Diagnostic]:
    """A builtin exception's `message` is read, which Python 3 does not have.

    The rule works only in a project whose source shows Python 2, and only in a handler of builtin exceptions.

    Before, with `--from-python 2`:

    ```python
    try:
        steps = range(int(text))
    except ValueError as error:
        print(error.message)
    ```

    After:

    ```python
    try:
        steps = range(int(text))
    except ValueError as error:
        print(str(error))
    ```
    """
    for read in module.attributes("message"):
        if not isinstance(read.value, ast.Name) or not isinstance(read.ctx, ast.Load):
            continue
        binders = [binding.node for binding in reaching(module, read.value)]
        if not binders or not all(_catches_builtins(module, binding) for binding in binders):
            continue
        if shows_python2(module) and not handles_both(module, read, "AttributeError"):
            edits = replace(module, read, "{}({})", spelled(module, "str", read), read.value)
            # What is caught may be of a subclass that has the attribute.
            fix = Fix.unsafe(edits) if is_defined_in_project(module, "message") else python2_fix(module, edits)
            yield Diagnostic(read, "Exceptions have no `message` in Python 3.", fix)


def _catches_builtins(module: Module, handler: ast.AST) -> bool:
    if not isinstance(handler, ast.ExceptHandler) or not handler.type:
        return False
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return all((qualified_name(module, part) or "").startswith("builtins.") for part in types)
