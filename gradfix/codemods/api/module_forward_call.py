"""GF251."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import classes_of, origins
from gradfix.analysis.names import (
    class_of_self,
    find_member,
    is_class,
    is_nn_module,
    is_super_call,
    qualified_name,
    relatives,
)
from gradfix.analysis.syntax import Module, Site, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace


@rule("GF251", "module-forward-call", triggers=(".forward",), default=False, turn=Turn.LATE)
def module_forward_call(module: Module) -> Iterator[Diagnostic]:
    """A Module's `forward` is called directly, which skips its hooks.

    Weight normalisation, pruning, profilers and distributed wrappers work through hooks. The fix is unsafe because it
    switches on every hook that the call has skipped so far. Most such calls do no harm, so this rule runs only when it
    is selected.

    Before, with `--unsafe-fixes`:

    ```python
    from torch import nn

    def predict(x):
        model = nn.Linear(4, 2)
        return model.forward(x)
    ```

    After:

    ```python
    from torch import nn

    def predict(x):
        model = nn.Linear(4, 2)
        return model(x)
    ```

    Left alone: `self.forward`, `super().forward` and `Base.forward`, a call inside a hook, a class with its own
    `__call__`, and any object that is not certainly a Module.
    """
    for node in module.attributes("forward"):
        if module.call_of(node) and _is_other_module(module, node.value) and not _is_in_hook(module, node):
            yield Diagnostic(
                node,
                f"Calling `forward` directly skips the hooks of `{module.brief(node.value)}`.",
                Fix.unsafe(replace(module, node, "{}", node.value)),
            )


def _is_other_module(module: Module, owner: ast.expr) -> bool:
    site = Site(module, owner)
    if is_super_call(owner) or class_of_self(module, owner) or qualified_name(module, owner):
        return False
    if any(map(is_class, origins(site))):
        return False
    classes = classes_of(site)
    if any(find_member(relative, "__call__") for cls in classes for relative in relatives(cls)):
        return False
    return all(map(is_nn_module, classes)) and values_of(module, owner).certainly(Kind.MODULE)


def _is_in_hook(module: Module, node: ast.AST) -> bool:
    """There, calling the Module would run the hook again."""
    function = module.function_of(node)
    if not function:
        return False
    takers = [module.parent(mention) for mention in module.mentions(function.name)]
    return any(isinstance(call, ast.Call) and "_hook" in (last_name(call.func) or "") for call in takers)
