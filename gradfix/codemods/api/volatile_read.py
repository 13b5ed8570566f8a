"""GF223: reads of `.volatile`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_old, is_younger_than
from gradfix.analysis.syntax import FunctionNode, Module, reaching
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import assigned_flag, flag_wrappers, is_tensor_flag, is_under_no_grad
from gradfix.codemods.api.variable_wrapper.sharing import memory_root
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell


@rule("GF223", "volatile-read", triggers=("volatile",))
def volatile_read(module: Module) -> Iterator[Diagnostic]:
    """`x.volatile` is always false.

    Code asked it of an input to learn whether a graph was being recorded. The gradient mode says that now.

    Before:

    ```python
    import torch

    def forward(layer, x: torch.Tensor):
        if x.volatile:
            return layer.fast(x)
        return layer(x)
    ```

    After:

    ```python
    import torch

    def forward(layer, x: torch.Tensor):
        if not torch.is_grad_enabled():
            return layer.fast(x)
        return layer(x)
    ```

    A read from anything but an argument is reported, since that tensor may have been made in another mode. Attributes
    of that name on other objects are left alone. The read runs today, so the fix is unsafe in code for 0.4 or later,
    and in code that shows no age unless the argument is seen to be a tensor.
    """
    for node in module.attributes("volatile"):
        parent = module.parent(node)
        if _belongs_to_a_flag(module, node) or not is_tensor_flag(module, node):
            continue
        if not isinstance(node.ctx, ast.Load):
            yield Diagnostic(node, "Setting `volatile` does nothing now; use `torch.no_grad()` or `.detach()`.")
        elif _is_argument(module, node.value) or is_under_no_grad(module, node):
            is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
            enabled = spell(module, "torch.is_grad_enabled", node)
            edits = (
                replace(module, parent, "{}()", enabled) if is_negated else replace(module, node, "not {}()", enabled)
            )
            is_of_tensor = is_old(module) or values_of(module, node.value).seen_as(Kind.TENSOR)
            make = Fix.safe if is_of_tensor and not is_younger_than(module, (0, 4)) else Fix.unsafe
            yield Diagnostic(node, f"`{module.brief(node)}` is always false now.", make(edits))
        else:
            advice = "test `torch.is_grad_enabled()`, or the tensor's `requires_grad`"
            yield Diagnostic(node, f"`{module.brief(node)}` is always false now; {advice}.")


def _belongs_to_a_flag(module: Module, node: ast.Attribute) -> bool:
    """GF222 takes `x.volatile = flag`, and `Variable(h, volatile=x.volatile)`."""
    is_handed_on = any(wrapper.volatile is node for wrapper in flag_wrappers(module).values())
    return is_handed_on or assigned_flag(module, module.parent(node)) is not None


def _is_argument(module: Module, tensor: ast.expr) -> bool:
    root = memory_root(tensor)
    bindings = reaching(module, root) if isinstance(root, ast.Name) else []
    return bool(bindings) and all(
        isinstance(binding.node, ast.arg) and isinstance(binding.scope, FunctionNode) for binding in bindings
    )
