"""GF268."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import RANK_TESTS, failure_fix, is_guarded, is_old
from gradfix.analysis.syntax import Module, Site, walk
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.api import hints
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.rewrite.statements import assignment, replace_statement

_SIGNS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


@rule("GF268", "scalar-updated-by-vector", triggers=("+=", "-=", "*=", "/="), turn=Turn.LATE)
def scalar_updated_by_vector(module: Module) -> Iterator[Diagnostic]:
    """A loss with no dimensions is updated in place by a tensor of shape `[1]`.

    Both had that shape before PyTorch 0.4. Today the loss has none, and cannot gain one in place.

    Before:

    ```python
    import torch
    import torch.nn.functional as F

    def total(output, target, weight):
        loss = F.mse_loss(output, target)
        loss += torch.ones(1) * weight.norm()
        return loss
    ```

    After:

    ```python
    import torch
    import torch.nn.functional as F

    def total(output, target, weight):
        loss = F.mse_loss(output, target)
        loss = loss + torch.ones(1) * weight.norm()
        return loss
    ```

    In code that shows its age, it is enough that each side has its shape on one path.
    """
    for update in module.nodes(ast.AugAssign):
        target, term = update.target, update.value
        if type(update.op) not in _SIGNS or isinstance(term, ast.Constant) or isinstance(target, ast.Subscript):
            continue
        if not hints.may_be(hints.SCALAR, module, target) or any(isinstance(part, ast.Call) for part in walk(target)):
            continue
        if _cannot_grow(module, update) and not is_guarded(module, update, RANK_TESTS):
            message = f"`{module.brief(target)}` has no dimensions, and cannot take those of `{module.brief(term)}`."
            rebinding = assignment(module, target, f"{{}} {_SIGNS[type(update.op)]} {{}}", module.source(target), term)
            edits = replace_statement(module, update, rebinding)
            yield Diagnostic(update, message, failure_fix(Site(module, update), edits, ranks=[target, term]))


def _cannot_grow(module: Module, update: ast.AugAssign) -> bool:
    totals = operand_values(module, update.target)
    holds = any if is_old(module) else all
    if not holds(value.kind is Kind.TENSOR and value.rank == 0 for value in totals.each):
        return False
    terms = operand_values(module, update.value)
    # A term whose rank goes by a flag has the same one each time, and so has the total that it starts.
    is_steady = all(value.rank != 0 for value in terms.each)
    return holds(value.kind is Kind.TENSOR and value.rank == 1 and (value.single or is_steady) for value in terms.each)
