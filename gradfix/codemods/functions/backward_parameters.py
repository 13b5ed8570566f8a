"""GF110."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import (
    is_marked_non_differentiable,
    is_never_tensor,
    may_run_backward,
    output_counts,
    output_tuples,
    takes_gradients,
    users_of_backward,
    with_subclasses,
)
from gradfix.analysis.graph import invocations
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions
from gradfix.analysis.syntax import Module, Site, all_parameters, last_name, unused_name
from gradfix.analysis.values import values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Operand
from gradfix.rewrite.lists import set_parameters


@rule("GF110", "backward-parameters", triggers=("def backward", "def vjp"), turn=Turn.LATE)
def backward_parameters(module: Module) -> Iterator[Diagnostic]:
    """`backward` does not take one gradient for each result of `forward`.

    Autograd passes one for every result, even for indices and numbers, and nothing else. Any other signature raises
    `TypeError`. A parameter is added for a result that cannot have a gradient.

    Before:

    ```python
    import torch

    class Largest(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            value, ctx.index = x.max(0)
            index = ctx.index.clone()
            ctx.mark_non_differentiable(index)
            return value, index

        @staticmethod
        def backward(ctx, grad):
            return grad * torch.eye(3)[ctx.index]
    ```

    After:

    ```python
    import torch

    class Largest(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            value, ctx.index = x.max(0)
            index = ctx.index.clone()
            ctx.mark_non_differentiable(index)
            return value, index

        @staticmethod
        def backward(ctx, grad, _grad_index):
            return grad * torch.eye(3)[ctx.index]
    ```

    A last parameter that is neither passed nor read is removed. Any other mismatch is reported, since ignoring a real
    gradient would hide the error. A `backward` that only raises is left alone, and so is a Function whose result is
    never differentiated.
    """
    for owner in autograd_functions(module):
        backward = owner.backward
        if not backward or (backward.node.args.vararg and not backward.parameters):
            continue
        counts = [(other, count) for other in users_of_backward(owner) for count in sorted(output_counts(other))]
        unfit = [
            (user, count) for user, count in counts if not takes_gradients(backward, count) and may_run_backward(user)
        ]
        if unfit:
            function, count = unfit[0]
            fix = _fix(function, backward, count) if _is_settled(owner, backward) else MANUAL
            advice = "" if fix.edits else "; give it one parameter for each, and keep any other value on `ctx`"
            yield Diagnostic(
                backward.node,
                f"`{function.name}.forward` returns {count} value{'s' * (count != 1)}, so `backward` is called with "
                f"that many gradients, and its parameters do not fit{advice}.",
                fix,
            )


def _is_settled(owner: AutogradFunction, backward: Method) -> bool:
    """Whether a plain signature has to fit one `return` alone."""
    arguments, forward = backward.node.args, owner.forward
    is_plain = arguments.args == all_parameters(backward.node) and not arguments.defaults
    forwards = {relative.forward and relative.forward.node for relative in with_subclasses(owner)}
    has_one_form = forward is not None and len(forward.returns) == 1 == len(output_counts(owner)) == len(forwards)
    return is_plain and has_one_form and not invocations(backward.site)


def _fix(function: AutogradFunction, backward: Method, count: int) -> Fix:
    module, method = backward.module, backward.node
    leading: list[Operand] = [given for given in method.args.args if given not in backward.parameters]
    if count < len(backward.parameters):
        surplus = [parameter.arg for parameter in backward.parameters[count:]]
        if any(module.contains(method, mention) for mention in module.names(*surplus)):
            return MANUAL
        return Fix.safe(set_parameters(module, method, [*leading, *backward.parameters[:count]]))
    [outputs] = output_tuples(function)
    ignored = [output for output in outputs if _has_no_gradient(function, output)]
    if len(outputs) != count or len(outputs) - len(ignored) != len(backward.parameters):
        return MANUAL
    own = iter(backward.parameters)
    gradients = [_name(backward, output, outputs) if output in ignored else next(own) for output in outputs]
    return Fix.safe(set_parameters(module, method, [*leading, *gradients]))


def _has_no_gradient(function: AutogradFunction, output: Site) -> bool:
    dtype = values_of(*output).dtype
    is_discrete = dtype is not None and not dtype.is_floating
    return is_discrete or is_never_tensor(output) or is_marked_non_differentiable(function, output)


def _name(backward: Method, output: Site, outputs: list[Site]) -> str:
    name = last_name(output.node) if isinstance(output.node, ast.Name) else None
    return unused_name(backward.module, f"_grad_{name or outputs.index(output)}", backward.node)
