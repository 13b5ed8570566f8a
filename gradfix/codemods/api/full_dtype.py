"""GF255."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, decides, failure_fix, library_calls
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, is_true, keyword, last_name
from gradfix.analysis.torch_ops import consumers, operation_on, words
from gradfix.analysis.values import CASTS, Dtype, Kind, number, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace

_INFERRED_TYPE = (1, 7)
_RETYPING = frozenset({*CASTS, "type", "type_as"})
_FLOAT_LOSSES = words("BCELoss BCEWithLogitsLoss binary_cross_entropy binary_cross_entropy_with_logits")


@rule("GF255", "full-of-integers", triggers=("full(",), turn=Turn.LATE)
def full_of_integers(module: Module) -> Iterator[Diagnostic]:
    """`torch.full` with an integer and no `dtype`, which gave floats and now gives integers.

    Fractions that are stored in the result are cut off, and binary cross entropy rejects it as a target.

    Before:

    ```python
    import torch

    def real_loss(verdicts):
        criterion = torch.nn.BCELoss()
        return criterion(verdicts, torch.full((8,), 1))
    ```

    After:

    ```python
    import torch

    def real_loss(verdicts):
        criterion = torch.nn.BCELoss()
        return criterion(verdicts, torch.full((8,), 1.0))
    ```

    A result that is the target of binary cross entropy or must have a gradient is fixed in code of any age. Any
    other is fixed if `--from-torch` or a pin names a release before 1.7, and reported if only old idioms suggest one.
    A result that is cast at once is left alone.
    """
    for call, _ in library_calls(module, ["torch.full"]):
        fill = argument(call, 1, "fill_value")
        if not fill or keyword(call, "dtype") or keyword(call, "out") or has_unpacking(call):
            continue
        values = values_of(module, fill)
        if not values.certainly(Kind.NUMBER) or values.dtype is not Dtype.INTEGER:
            continue
        uses = consumers(Site(module, call), _refilled)
        if uses and all(use.module.attribute_of(use.node) in _RETYPING for use in uses):
            continue
        literal = number(fill)
        edits = replace(module, fill, "float({})", fill) if literal is None else replace(module, fill, f"{literal}.0")
        message = f"`{module.brief(call)}` gave floats before PyTorch 1.7, and gives integers today."
        place, faulty = Site(module, call), list(filter(_needs_floats, uses))
        if (fails_here := is_true(argument(call, None, "requires_grad"))) or faulty:
            is_sure = fails_here or decides(place, faulty, uses)
            yield Diagnostic(
                call, message, failure_fix(place, edits, elements=[fill]) if is_sure else Fix.unsafe(edits)
            )
        elif age := age_before(module, _INFERRED_TYPE):
            yield Diagnostic(call, age.explain(message), age.fix(edits), age.note)


def _refilled(module: Module, node: ast.AST) -> ast.AST | None:
    operation = operation_on(module, node)
    return operation.call if operation and operation.name == "fill_" else None


def _needs_floats(use: Site) -> bool:
    call = use.module.call_taking(use.node)
    if not call:
        operation = operation_on(use.module, use.node)
        return operation is not None and operation.name == "requires_grad_" and _asks_for_gradient(operation.call, 0)
    name = qualified_name(use.module, call.func) or ""
    if name == "torch.nn.Parameter":
        return _asks_for_gradient(call, 1)
    made = [source.node for source in origins(Site(use.module, call.func), True)]
    names = {last_name(part) for node in (call.func, *made) for part in ast.walk(node)}
    # A weight may hold integers, and a loss's constructor takes nothing else.
    is_target = argument(call, 1, "target") is use.node and not name.endswith("Loss")
    return is_target and bool(names & _FLOAT_LOSSES)


def _asks_for_gradient(call: ast.Call, position: int) -> bool:
    flag = argument(call, position, "requires_grad")
    return getattr(flag, "value", None) is True if flag else not has_unpacking(call)
