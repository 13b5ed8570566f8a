"""GF112."""

from collections.abc import Iterator

from gradfix.analysis.functions import is_left_to_forward, unmarked_edits, written_methods
from gradfix.analysis.memory import copy_point
from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.statements import insert_before


@rule("GF112", "unmarked-input-edit", triggers=("forward",), turn=Turn.LATE)
def unmarked_input_edit(module: Module) -> Iterator[Diagnostic]:
    """`forward` edits an input in place without `mark_dirty`.

    Autograd does not learn that the input has changed. If the caller uses it again, its gradient silently misses the
    edit; if an earlier operation saved it, `backward` raises.

    When no caller looks at the tensor again, the fix edits a clone. Otherwise the repair depends on intent: clone the
    input, which `--unsafe-fixes` does, or call `ctx.mark_dirty` on it and return it.

    Before, with `--unsafe-fixes`:

    ```python
    from torch.autograd import Function

    class Triple(Function):
        @staticmethod
        def forward(ctx, x):
            return x.mul_(3)

        @staticmethod
        def backward(ctx, grad):
            return grad * 3
    ```

    After:

    ```python
    from torch.autograd import Function

    class Triple(Function):
        @staticmethod
        def forward(ctx, x):
            x = x.clone()
            return x.mul_(3)

        @staticmethod
        def backward(ctx, grad):
            return grad * 3
    ```

    An input that gets no gradient, such as a running mean, is left alone.
    """
    for function, forward in written_methods(module, "forward"):
        for found in unmarked_edits(function, forward):
            if found.saved_at:
                continue
            name, edit = found.parameter.arg, found.edits[0].node
            problem = f"`{module.brief(edit)}` edits the input `{name}` without `mark_dirty`"
            if found.input.slots:
                yield Diagnostic(
                    edit, f"{problem}, so its later uses get wrong gradients; mark it or clone it.", MANUAL
                )
                continue
            copy = insert_before(module, copy_point(found.input, found.edits), f"{name} = {name}.clone()")
            if found.is_certain and is_left_to_forward(function, found.parameter):
                yield Diagnostic(edit, f"{problem}, which breaks any earlier operation that saved it.", Fix.safe(copy))
            else:
                advice = "mark it and return it if the caller must see the edit, and clone it otherwise"
                yield Diagnostic(edit, f"{problem}, so its later uses get wrong gradients; {advice}.", Fix.unsafe(copy))
