"""GF317."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_calls
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.renames import spelled


@rule("GF317", "sample-of-set", triggers=("random.sample(", "import sample"))
def sample_of_set(module: Module) -> Iterator[Diagnostic]:
    """`random.sample` is given a set, which it rejects since Python 3.11.

    It used to make a tuple of the set itself.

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
        if population and any(_is_set(*each) for each in origins(Site(module, population), True)):
            edits = replace(module, population, "{}({})", spelled(module, "tuple", call), population)
            yield Diagnostic(call, "`random.sample` no longer takes a set.", Fix.safe(edits))


def _is_set(module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_set(module, node.left) or _is_set(module, node.right)
    if isinstance(node, ast.Call):
        return qualified_name(module, node.func) in ("builtins.set", "builtins.frozenset")
    return isinstance(node, ast.Set | ast.SetComp)
