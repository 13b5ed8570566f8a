"""GF120. A result that its own graph node holds."""

from collections.abc import Iterator

from gradfix.analysis.age import is_old
from gradfix.analysis.functions import written_methods
from gradfix.analysis.names import subclasses
from gradfix.analysis.syntax import Module
from gradfix.codemods.functions.legacy.kept_results import (
    is_edited_later,
    is_needed_again,
    is_read_from_graph,
    saved_instead,
    stores_of_results,
    was_legacy,
)
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix


@rule("GF120", "result-on-context", triggers=("forward",), turn=Turn.LATE)
def result_on_context(module: Module) -> Iterator[Diagnostic]:
    """`forward` keeps its result as an attribute of `ctx`.

    The result holds its graph node, which is `ctx`, and `ctx` holds the result. Each step's graph then outlives the
    step until the cycle collector runs, and memory grows.

    Before, with `--from-torch 1.0`:

    ```python
    from torch.autograd import Function

    class Exp(Function):
        @staticmethod
        def forward(ctx, x):
            y = x.exp()
            ctx.y = y
            return y

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.y
    ```

    After:

    ```python
    from torch.autograd import Function

    class Exp(Function):
        @staticmethod
        def forward(ctx, x):
            y = x.exp()
            ctx.save_for_backward(y)
            return y

        @staticmethod
        def backward(ctx, grad):
            y, = ctx.saved_tensors
            return grad * y
    ```

    A saved result must not be edited in place, and the first backward pass frees it. So the fix is unsafe in code that
    shows no age, and where a second pass follows without `retain_graph`.
    """
    for function, forward in written_methods(module, "forward"):
        backward = function.backward
        stores = stores_of_results(forward) if forward.is_static and not function.adapter else []
        # GF101 does this for a class that it converts, and GF114 speaks of a result that is edited.
        if not stores or not backward or forward.context_calls("mark_non_differentiable") or was_legacy(function):
            continue
        if not is_edited_later(function, forward):
            is_alone = function.owns(backward) and not subclasses(function.cls)
            edits = saved_instead(stores[0], forward, backward) if is_alone else None
            edits = None if is_read_from_graph(module, stores[0].attr) else edits
            make = Fix.safe if is_old(module) and not is_needed_again(function, backward) else Fix.unsafe
            yield Diagnostic(
                stores[0],
                f"`{stores[0].attr}` is a result, so on the context it keeps its graph alive; save it for backward.",
                make(edits) if edits else MANUAL,
            )
