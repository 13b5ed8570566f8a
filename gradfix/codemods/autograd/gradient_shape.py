"""GF133. A gradient with one element, for a loss with no dimension."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import failure_fix, is_old
from gradfix.analysis.gradients import differentiations
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, walk
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import call_method, replace


@rule("GF133", "gradient-shape", triggers=("backward(", "grad("))
def gradient_shape(module: Module) -> Iterator[Diagnostic]:
    """`backward` or `autograd.grad` is given a gradient of shape `[1]` for a scalar.

    A mean or a sum had that shape before PyTorch 0.4, and the two went together until 1.2. Today the shapes must be
    the same. Wasserstein GANs pass `one` and `mone` in this way.

    Before:

    ```python
    import torch

    one = torch.FloatTensor([1])
    loss = torch.mean(critic(real))
    loss.backward(one)
    ```

    After:

    ```python
    import torch

    one = torch.FloatTensor([1])
    loss = torch.mean(critic(real))
    loss.backward(one.view_as(loss))
    ```

    That form is right for either shape, so old code also gets it where the shape of the loss is unknown.
    """
    for call, whole in differentiations(module):
        given = _given_gradient(module, call)
        are_listed = isinstance(whole, ast.Tuple | ast.List) and isinstance(given, ast.Tuple | ast.List)
        for output, gradient in zip(_items(whole), _items(given), strict=False) if given else ():
            if (are_listed or len(_items(whole)) == 1) and (found := _diagnose(module, output, gradient)):
                yield found


def _given_gradient(module: Module, call: ast.Call) -> ast.expr | None:
    match qualified_name(module, call.func):
        case None:
            return argument(call, 0, "gradient")
        case "torch.autograd.grad":
            return argument(call, 2, "grad_outputs")
    return argument(call, 1, "grad_tensors") or argument(call, None, "grad_variables")


def _items(value: ast.expr | None) -> list[ast.expr]:
    return value.elts if isinstance(value, ast.Tuple | ast.List) else [value] if value else []


def _diagnose(module: Module, output: ast.expr, gradient: ast.expr) -> Diagnostic | None:
    given = operand_values(module, gradient)
    if not given.certainly(Kind.TENSOR) or not all(value.single and value.rank for value in given.each):
        return None
    ranks = {value.rank for value in operand_values(module, output).each}
    if 0 not in ranks and not (None in ranks and is_old(module)):
        return None
    message = f"`{module.brief(gradient)}` has a dimension, which raises for a scalar `{module.brief(output)}`."
    if not any(isinstance(part, ast.Call) for part in walk(output)):
        return Diagnostic(gradient, message, Fix.safe(shaped_as(module, gradient, output)))
    edits = call_method(module, gradient, "squeeze")
    fix = failure_fix(Site(module, gradient), edits, ranks=[output]) if ranks == {0} else Fix.unsafe(edits)
    return Diagnostic(gradient, message, fix)


def shaped_as(module: Module, gradient: ast.expr, output: ast.expr) -> list[Edit]:
    return replace(module, gradient, "{}.view_as({})", gradient, module.source(output))
