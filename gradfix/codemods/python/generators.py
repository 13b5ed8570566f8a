"""GF316."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_caught
from gradfix.analysis.syntax import Module, last_name, scope_of, walk
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.statements import replace_statement

_CATCH_IT = {"StopIteration", "Exception", "BaseException"}


@rule("GF316", "generator-stop", triggers=("raise StopIteration",))
def generator_stop(module: Module) -> Iterator[Diagnostic]:
    """A generator ends by raising `StopIteration`, which is a `RuntimeError` since Python 3.7.

    One that the generator may catch itself is left alone.

    Before:

    ```python
    def batches(samples, size):
        while True:
            if not samples:
                raise StopIteration
            yield [samples.pop() for _ in range(size)]
    ```

    After:

    ```python
    def batches(samples, size):
        while True:
            if not samples:
                return
            yield [samples.pop() for _ in range(size)]
    ```
    """
    generators = {scope_of(module, node) for node in (*module.nodes(ast.Yield), *module.nodes(ast.YieldFrom))}
    for name in module.names("StopIteration"):
        statement = module.statement_of(name)
        if not isinstance(statement, ast.Raise) or name not in (statement.exc, getattr(statement.exc, "func", None)):
            continue
        function = scope_of(module, statement)
        if isinstance(function, ast.FunctionDef) and function in generators and not _may_be_caught(module, statement):
            message = "`StopIteration` raised in a generator becomes a `RuntimeError`; use `return`."
            yield Diagnostic(statement, message, Fix.safe(replace_statement(module, statement, "return")))


def _may_be_caught(module: Module, statement: ast.Raise) -> bool:
    attempts = [above for above in module.ancestors(statement) if isinstance(above, ast.Try)]
    return is_caught(module, statement, {"StopIteration"}) or any(
        not handler.type or _CATCH_IT & set(map(last_name, walk(handler.type)))
        for attempt in attempts
        if any(module.contains(tried, statement) for tried in attempt.body)
        for handler in attempt.handlers
    )
