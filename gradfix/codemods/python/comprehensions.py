"""GF313."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import shows_python2
from gradfix.analysis.names import meanings
from gradfix.analysis.syntax import Module, bindings_in, reaching, scope_of, walk
from gradfix.codemods.rule import Diagnostic, Turn, rule


@rule("GF313", "comprehension-scope", triggers=("for",), turn=Turn.LATE)
def comprehension_scope(module: Module) -> Iterator[Diagnostic]:
    """Code relies on a list comprehension sharing the scope around it, as it did in Python 2.

    The loop variable kept its last value after the comprehension; now the name is undefined, or still has its earlier
    value. In a class body, the comprehension saw the class's other names; now it raises `NameError`. The rule works
    only in a project whose source shows Python 2.

    Example:

    ```python
    sizes = [2 ** level for level in xrange(4)]
    deepest = level
    ```
    """
    comprehensions = module.nodes(ast.ListComp)
    if not comprehensions or not shows_python2(module):
        return
    reported = set()
    for comprehension in comprehensions:
        scope = scope_of(module, comprehension)
        for use in _later_reads(module, comprehension, scope):
            if use not in reported:
                reported.add(use)
                yield Diagnostic(
                    use, f"Python 2 left `{use.id}` as the comprehension above set it; assign the value that is meant."
                )
        if isinstance(scope, ast.ClassDef) and (name := _class_name_read(module, comprehension, scope)):
            yield Diagnostic(name, f"In Python 3 a comprehension cannot see the class's `{name.id}`; use a loop.")


def _later_reads(module: Module, comprehension: ast.ListComp, scope: ast.AST) -> Iterator[ast.Name]:
    """The first read of each loop variable that Python 2 answered with the comprehension's last value."""
    statement = module.statement_of(comprehension)
    if isinstance(statement, ast.Return):
        return
    block, end = module.block_of(statement), module.span(statement).end
    stores = [
        node for generator in comprehension.generators for node in walk(generator.target) if isinstance(node, ast.Name)
    ]
    for store in stores:
        later = [
            mention
            for mention in module.names(store.id)
            if end <= module.span(mention).start < module.span(block[-1]).end
        ]
        first = min((use for use in later if scope_of(module, use) is scope), key=module.span, default=None)
        if first and isinstance(first.ctx, ast.Load):
            rebound = range(module.span(statement).start, module.span(first).start)
            if not any(module.span(binding.node).start in rebound for binding in reaching(module, first)):
                yield first


def _class_name_read(module: Module, comprehension: ast.ListComp, cls: ast.ClassDef) -> ast.Name | None:
    names = [node for node in walk(comprehension) if isinstance(node, ast.Name) and scope_of(module, node) is not cls]
    unseen = [name for name in names if isinstance(name.ctx, ast.Load) and not meanings(module, name)]
    return next((source for source in unseen if bindings_in(module, cls, source.id)), None)
