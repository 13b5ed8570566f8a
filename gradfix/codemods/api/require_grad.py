"""GF226: `require_grad`, a misspelling that Python accepts."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import classes_of
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename

_MISSPELLINGS = ("require_grad", "required_grad", "requires_grads", "require_grads")


@rule("GF226", "require-grad-typo", triggers=("require_grad", "required_grad", "requires_grads"))
def require_grad_typo(module: Module) -> Iterator[Diagnostic]:
    """Assigning to `require_grad` does nothing.

    The attribute is `requires_grad`. The misspelling only adds an attribute, so a layer that was meant to be frozen
    is trained. The fix is unsafe, because the program's results came from the code as it was.

    Before, with `--unsafe-fixes`:

    ```python
    def freeze(model):
        for parameter in model.parameters():
            parameter.require_grad = False
    ```

    After:

    ```python
    def freeze(model):
        for parameter in model.parameters():
            parameter.requires_grad = False
    ```

    An attribute that the project reads, or that belongs to one of its own classes, is left alone.
    """
    for node in module.attributes(*_MISSPELLINGS):
        if not isinstance(node.ctx, ast.Store) or classes_of(Site(module, node.value)) or _is_read(module, node.attr):
            continue
        values = values_of(module, node.value)
        if values.seen_as(Kind.TENSOR, Kind.UNKNOWN) or not values.each:
            message = f"`{node.attr}` is a misspelling of `requires_grad`, so this assignment does nothing."
            yield Diagnostic(node, message, Fix.unsafe(rename(module, node, "requires_grad")))


def _is_read(module: Module, name: str) -> bool:
    found = [node for other in module.project.modules_mentioning(name) for node in other.attributes(name)]
    return any(isinstance(node.ctx, ast.Load) for node in found)
