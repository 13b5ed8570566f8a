"""GF122. A `backward` that drops the chain rule."""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from gradfix.analysis.functions import (
    gradients_for,
    is_marked_non_differentiable,
    may_run_backward,
    output_tuples,
    tensor_parameters,
    users_of_backward,
)
from gradfix.analysis.gradients import CUTS, computed_from, paths_from
from gradfix.analysis.graph import applications, goes_to, origins
from gradfix.analysis.memory import reads_only_metadata
from gradfix.analysis.names import AutogradFunction, autograd_functions
from gradfix.analysis.syntax import Module, Site, assignment_targets, last_name, uses_after
from gradfix.codemods.rule import Diagnostic, Turn, rule


@rule("GF122", "unused-gradient", triggers=("def backward",), turn=Turn.LATE)
def unused_gradient(module: Module) -> Iterator[Diagnostic]:
    """`backward` returns gradients, and never uses an incoming one.

    The result is right only while that gradient is 1, as it is for a loss whose `backward()` is called directly. A
    weight on the loss, a mean, or loss scaling is silently lost. Multiply by the incoming gradient.

    Example:

    ```python
    from torch.autograd import Function

    class Energy(Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x.pow(2).sum()

        @staticmethod
        def backward(ctx, grad):
            return 2 * ctx.saved_tensors[0]

    (0.1 * Energy.apply(weight)).backward()
    ```

    A loss that is only differentiated directly is left alone. So is one result among several, unless it is computed
    from an input and a backward pass is seen to reach it.
    """
    for owner in autograd_functions(module):
        backward = owner.backward
        gradients = tensor_parameters(backward) if backward and owner.owns(backward) else []
        unused = [gradient for gradient in gradients if not _is_used(module, gradient)]
        for function in users_of_backward(owner)[:1] if unused else ():
            if not _gives_gradient(function) or not may_run_backward(function):
                continue
            if unused != gradients:
                lost = [gradient for gradient in unused if _is_reached(function, gradients.index(gradient))]
            else:
                lost = [] if _is_final_loss(function) else unused[:1]
            for gradient in lost:
                message = f"`{gradient.arg}` is never used, so what follows that result is silently left out"
                yield Diagnostic(gradient, f"{message} of the gradient; multiply by it.")


def _is_used(module: Module, gradient: ast.arg) -> bool:
    uses = uses_after(module, gradient)
    return any(not reads_only_metadata(module, use) for use in uses) or bool(module.calls("locals"))


def _gives_gradient(function: AutogradFunction) -> bool:
    """Zeros stop the gradient on purpose, and a `forward` that reads no input only makes an edge in the graph."""
    assert function.forward and function.backward
    if not any(uses_after(function.forward.module, inputs) for inputs in tensor_parameters(function.forward)):
        return False
    returned = [value for inputs in tensor_parameters(function.forward) for value in gradients_for(function, inputs)]
    made = [origin.node for value in returned for origin in origins(Site(function.backward.module, value))]
    names = [last_name(node.func) or "" if isinstance(node, ast.Call) else "" for node in made]
    return any(
        "zero" not in name and not isinstance(node, ast.Constant) for node, name in zip(made, names, strict=True)
    )


def _is_final_loss(function: AutogradFunction) -> bool:
    uses = [end for application in applications(function) for end in goes_to(application.site).ends]
    return bool(uses) and all(_needs_no_factor(*use.site) for use in uses)


def _needs_no_factor(module: Module, use: ast.AST) -> bool:
    call = module.call_of(module.parent(use)) if module.attribute_of(use) == "backward" else None
    is_shown = (taker := module.call_taking(use)) and last_name(taker.func) in ("print", "float", "format")
    return bool(call and not call.args) or module.attribute_of(use) in CUTS or bool(is_shown)


def _is_reached(function: AutogradFunction, position: int) -> bool:
    assert function.forward
    results = [group[position] for group in output_tuples(function) if position < len(group)]
    inputs = function.forward.parameters
    if not any(step.node in inputs for result in results for step in computed_from(result)):
        return False
    if any(is_marked_non_differentiable(function, result) for result in results):
        return False
    unpackings = [(call.module, whole) for call in applications(function) for whole in assignment_targets(*call.site)]
    names = [Site(home, whole.elts[position]) for home, whole in unpackings if _has_item(whole, position)]
    return any(paths_from(name).backward_calls for name in names)


def _has_item(target: ast.expr, position: int) -> TypeGuard[ast.Tuple]:
    return isinstance(target, ast.Tuple) and position < len(target.elts)
