"""GF112."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_old
from gradfix.analysis.functions import is_left_to_forward, unmarked_edits, written_methods
from gradfix.analysis.gradients import is_tracked
from gradfix.analysis.graph import comes_from
from gradfix.analysis.names import AutogradFunction
from gradfix.analysis.syntax import Module, Site, last_name
from gradfix.analysis.torch_ops import KEEP_THEIR_RESULT
from gradfix.codemods.functions._first_copy import copy_point
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.statements import insert_before


@rule("GF112", "unmarked-input-edit", triggers=("forward",), turn=Turn.LATE)
def unmarked_input_edit(module: Module) -> Iterator[Diagnostic]:
    """`forward` edits an input in place without `mark_dirty`.

    Autograd does not learn that the input has changed. If the caller uses it again, its gradient silently misses the
    edit; if an earlier operation saved it, `backward` raises.

    When no caller looks at the tensor again, the fix edits a clone. In code that shows no age, where the edit may be
    there to save memory, that takes a caller who passes a result that `backward` needs, such as that of `exp`.
    Otherwise the repair depends on intent: clone the input, which `--unsafe-fixes` does, or call `ctx.mark_dirty` on it
    and return it.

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
                make = Fix.safe if is_old(module) or _was_saved_earlier(function, found.parameter) else Fix.unsafe
                yield Diagnostic(edit, f"{problem}, which breaks any earlier operation that saved it.", make(copy))
            else:
                advice = "mark it and return it if the caller must see the edit, and clone it otherwise"
                yield Diagnostic(edit, f"{problem}, so its later uses get wrong gradients; {advice}.", Fix.unsafe(copy))


def _was_saved_earlier(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether a caller passes what an operation in a graph has saved as its result."""
    assert function.forward
    made = [end for end in comes_from(Site(function.forward.module, parameter)).ends if not end.slots]
    names = [(end, last_name(end.node.func) or "") for end in made if isinstance(end.node, ast.Call)]
    return any(name in KEEP_THEIR_RESULT and is_tracked(*end.site) is not False for end, name in names)
