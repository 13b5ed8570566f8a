"""GF246."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_reexported, library_mentions, library_uses
from gradfix.analysis.syntax import FunctionNode, Module
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import add_helper
from gradfix.rewrite.stale_imports import stale_imports
from gradfix.rewrite.statements import undecorate

_ZERO_GRADIENTS = '''
def {name}(x):
    """Zero the gradient of a tensor, or of each tensor in a collection."""
    if not hasattr(x, "grad"):
        for each in x:
            {name}(each)
    elif x.grad is not None:
        x.grad = x.grad.detach().zero_()
'''
_ASSERT_NO_GRAD = """
def {name}(target):
    assert not target.requires_grad, "The loss gives no gradient to its target; detach it."
"""
_HELPERS = {
    "torch.autograd.gradcheck.zero_gradients": ("_zero_gradients", _ZERO_GRADIENTS),
    "torch.nn.modules.loss._assert_no_grad": ("_check_no_grad", _ASSERT_NO_GRAD),
}
_MARKERS = {f"torch._jit_internal.{name}" for name in ("weak_module", "weak_script", "weak_script_method")}
REMOVED_HELPERS = {*_HELPERS, *_MARKERS}


@rule(
    "GF246",
    "removed-private-helper",
    triggers=("zero_gradients", "_assert_no_grad", "weak_module", "weak_script"),
    turn=Turn.AFTER_FIXES,
)
def removed_private_helper(module: Module) -> Iterator[Diagnostic]:
    """A small private helper of PyTorch is imported, and no longer exists.

    `zero_gradients` and `_assert_no_grad` become short functions in the file. The `weak_module`, `weak_script` and
    `weak_script_method` decorators only marked code for TorchScript, which needs no mark now, and are dropped.

    Before:

    ```python
    from torch import nn
    from torch._jit_internal import weak_module

    @weak_module
    class Identity(nn.Module):
        pass
    ```

    After:

    ```python
    from torch import nn

    class Identity(nn.Module):
        pass
    ```
    """
    for node, name in library_uses(module, REMOVED_HELPERS):
        edits = _without(module, node, name)
        yield Diagnostic(node, f"`{name}` was removed.", Fix.safe(edits)) if edits else _by_hand(node, name)
    for alias, name, edits in stale_imports(module, REMOVED_HELPERS):
        yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))
    for mention, name in library_mentions(module, REMOVED_HELPERS):
        if isinstance(mention, ast.alias) and is_reexported(module, mention):
            yield _by_hand(mention, name)


def _by_hand(node: ast.AST, name: str) -> Diagnostic:
    return Diagnostic(node, f"`{name}` was removed; define it in the project, or do without it.")


def _without(module: Module, node: ast.expr, name: str) -> list[Edit]:
    if name in _HELPERS:
        return replace(module, node, "{}", add_helper(module, *_HELPERS[name], node))
    holder = module.parent(node)
    is_decorator = isinstance(holder, FunctionNode | ast.ClassDef) and node in holder.decorator_list
    return undecorate(module, node) if is_decorator else []
