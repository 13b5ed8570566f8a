"""GF317."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_calls, python3_failure_fix
from gradfix.analysis.graph import comes_from
from gradfix.analysis.syntax import Module, Site, argument, is_name, last_name
from gradfix.analysis.values import SET, values_by_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.rewrite.code import replace
from gradfix.rewrite.renames import spelled


@rule("GF317", "sample-of-set", triggers=("sample(",))
def sample_of_set(module: Module) -> Iterator[Diagnostic]:
    """`random.sample` is given a set, which it rejects since Python 3.11.

    It used to make a tuple of the set itself. The set may come from a caller, an attribute or a dictionary of sets.

    Before:

    ```python
    import random

    classes = random.sample(set(labels), 5)
    ```

    After:

    ```python
    import random

    classes = random.sample(tuple(set(labels)), 5)
    ```
    """
    for call, _ in library_calls(module, ["random.sample"]):
        population = argument(call, 0, "population")
        if population and _may_be_set(module, population):
            edits = replace(module, population, "{}({})", spelled(module, "tuple", call), population)
            yield Diagnostic(
                call, "`random.sample` no longer takes a set.", python3_failure_fix(Site(module, call), edits)
            )


def _may_be_set(module: Module, population: ast.expr) -> bool:
    """`tuple` does no harm where the value is sometimes a list."""
    if SET in values_by_name(module, population).each:
        return True
    ends = comes_from(Site(module, population)).ends
    return any(_makes_sets(end.node) if end.slots else SET in values_by_name(*end.site).each for end in ends)


def _makes_sets(table: ast.AST) -> bool:
    return isinstance(table, ast.Call) and last_name(table.func) == "defaultdict" and is_name(argument(table, 0), "set")
