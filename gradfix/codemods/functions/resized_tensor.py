"""GF126. `resize_` on a tensor that needs a gradient."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_caught, is_old
from gradfix.analysis.functions import gradients_for, is_dirty_input, is_left_to_forward, written_methods
from gradfix.analysis.gradients import computed_from, is_run_by_autograd, is_tracked, makes_leaf, runs_untracked
from gradfix.analysis.memory import Alias, Link, Mutation, mutations
from gradfix.analysis.names import AutogradFunction
from gradfix.analysis.syntax import Module, Site, body_of, last_name
from gradfix.analysis.torch_ops import Operation, operations
from gradfix.codemods.functions._first_copy import copy_point
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.statements import assignment, insert_before, replace_statement

_RESHAPES = {"resize_": "reshape", "resize_as_": "reshape_as"}


@rule("GF126", "resized-tensor", triggers=(".resize_",))
def resized_tensor(module: Module) -> Iterator[Diagnostic]:
    """`resize_` is called on an input of `forward`, or on another tensor that needs a gradient.

    Before PyTorch 0.4, `forward` got plain tensors. Today an input keeps its `requires_grad`, and `resize_` raises on
    it, also with grad mode off. The fix resizes a clone.

    Before, with `--from-torch 0.3`:

    ```python
    from torch.autograd import Function

    class Score(Function):
        @staticmethod
        def forward(ctx, x, bank):
            scores = bank.bmm(x.resize_(8, 4, 1))
            x.resize_(8, 4)
            return scores

        @staticmethod
        def backward(ctx, grad):
            return ctx.bank.transpose(1, 2).bmm(grad).squeeze(2), None
    ```

    After:

    ```python
    from torch.autograd import Function

    class Score(Function):
        @staticmethod
        def forward(ctx, x, bank):
            x = x.clone()
            scores = bank.bmm(x.resize_(8, 4, 1))
            x.resize_(8, 4)
            return scores

        @staticmethod
        def backward(ctx, grad):
            return ctx.bank.transpose(1, 2).bmm(grad).squeeze(2), None
    ```

    The fix is unsafe if a caller may see the new shape or another edit. Outside a Function the call becomes `reshape`,
    which is unsafe unless the tensor has no other name.
    """
    for function, forward in written_methods(module, "forward"):
        for parameter in forward.parameters:
            edits = list(mutations(Alias(module, parameter)))
            resizes = [edit for edit in edits if _is_resize(edit)]
            if resizes and gradients_for(function, parameter) and is_tracked(module, parameter) is not False:
                yield _in_forward(function, parameter, edits, resizes)
    for resize in operations(module, *_RESHAPES):
        is_inside = is_run_by_autograd(Site(module, body_of(module, resize.call))) or runs_untracked(
            module, resize.call
        )
        if not is_inside and _needs_gradient(module, resize.operand) and not is_caught(module, resize.call):
            reshape = reshaped(module, resize)
            make = Fix.safe if makes_leaf(module, resize.operand) else Fix.unsafe
            message = f"`{module.brief(resize.operand)}` needs a gradient, so `{resize.name}` raises; reshape it."
            yield Diagnostic(resize.call, message, make(reshape) if reshape else MANUAL)


def _needs_gradient(module: Module, tensor: ast.expr) -> bool:
    """In code that may run today, the leaf must be in sight without following any caller."""
    is_sure = is_old(module) or any(makes_leaf(*step) for step in computed_from(Site(module, tensor)))
    return is_sure and bool(is_tracked(module, tensor))


def reshaped(module: Module, resize: Operation) -> list[Edit]:
    assert isinstance(resize.call.func, ast.Attribute)
    edits = rename(module, resize.call.func, _RESHAPES[resize.name])
    if not isinstance(statement := module.parent(resize.call), ast.Expr):
        return edits
    if not isinstance(resize.operand, ast.Name):
        return []
    return [*edits, *replace_statement(module, statement, assignment(module, resize.operand.id, "{}", resize.call))]


def _is_resize(edit: Mutation) -> bool:
    return edit.link <= Link.CONVERTED and last_name(getattr(edit.write.node, "func", edit.node)) in _RESHAPES


def _in_forward(
    function: AutogradFunction, parameter: ast.arg, edits: list[Mutation], resizes: list[Mutation]
) -> Diagnostic:
    module, name = resizes[0].alias.module, parameter.arg
    problem = f"`{module.brief(resizes[0].node)}` raises when the input `{name}` needs a gradient"
    if is_dirty_input(function, parameter):
        return Diagnostic(resizes[0].node, f"{problem}; return a reshaped copy, without `mark_dirty`.")
    copy = insert_before(module, copy_point(Alias(module, parameter), edits), f"{name} = {name}.clone()")
    is_put_back = len(edits) == len(resizes) > 1 and (is_old(module) or is_tracked(module, parameter))
    make = Fix.safe if is_put_back or is_left_to_forward(function, parameter) else Fix.unsafe
    return Diagnostic(resizes[0].node, f"{problem}.", make(copy))
