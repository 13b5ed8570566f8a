"""GF262."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_fallback, is_old, is_stated_before, supports_older_than
from gradfix.analysis.names import class_of_self, find_member, is_class
from gradfix.analysis.syntax import Module
from gradfix.codemods.api.schedulers.order import schedulers_in
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename

_LAST_RATE = (1, 4)


@rule("GF262", "scheduler-get-lr", triggers=(".get_lr()",))
def scheduler_get_lr(module: Module) -> Iterator[Diagnostic]:
    """`scheduler.get_lr()` no longer gives the learning rate in use.

    It now computes the next rate from the current one, so in an epoch where the rate falls, the factor is applied
    twice. `get_last_lr()` gives what `get_lr()` gave.

    Before, with `--from-torch 1.0`:

    ```python
    from torch.optim.lr_scheduler import StepLR

    scheduler = StepLR(optimizer, 30)
    print(scheduler.get_lr()[0])
    ```

    After:

    ```python
    from torch.optim.lr_scheduler import StepLR

    scheduler = StepLR(optimizer, 30)
    print(scheduler.get_last_lr()[0])
    ```

    The call runs today, so the fix is safe only if a flag, a pin, the README or the history puts the code before
    PyTorch 1.4. A scheduler with a `get_lr` of the project's own, and a call from inside a scheduler, are left alone.
    """
    for method in module.attributes("get_lr"):
        if not module.call_of(method) or class_of_self(module, method.value) or _is_in_scheduler(module, method):
            continue
        made = schedulers_in(module, method.value)
        if not made or any(is_class(cls) and find_member(cls, "get_lr") for cls in made):
            continue
        if not is_fallback(module, method) and (is_old(module) or not supports_older_than(module, "torch", _LAST_RATE)):
            message = "`get_lr()` gives the next rate today; `get_last_lr()` gives the one in use."
            make = Fix.safe if is_stated_before(module, _LAST_RATE) else Fix.unsafe
            yield Diagnostic(method, message, make(rename(module, method, "get_last_lr")))


def _is_in_scheduler(module: Module, node: ast.AST) -> bool:
    """A scheduler that wraps another asks it for the next rate."""
    return getattr(module.function_of(node), "name", "") == "get_lr" and bool(module.enclosing(node, ast.ClassDef))
