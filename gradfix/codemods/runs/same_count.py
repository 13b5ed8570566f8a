"""GF412. Tensors that agree only in their number of elements."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_younger_than
from gradfix.analysis.syntax import (
    Module,
    walk,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import replace

_STRICT_SHAPES = (0, 4)


@rule("GF412", "same-count")
def same_count(module: Module) -> Iterator[Diagnostic]:
    """A run died on a mask, an assignment or an operand that has the right number of elements in another shape.

    An old PyTorch went by the count, took the elements in order, and gave the result the first tensor's shape. So
    `cost[mask]` becomes `cost[mask.reshape_as(cost)]`. In code that is seen to be for 0.4 or later, the shapes may
    differ only in dimensions of size 1.
    """
    for crash in crashes(module, errors.SAME_COUNT):
        message = f"The tensors in `{module.brief(crash.node)}` agree only in their number of elements."
        tensors = [operand for operand in _operands(crash) if crash.seen(operand).kind == "tensor"]
        others = [other for other in tensors[1:] if crash.sees_all and _was_taken_as(crash, other, tensors[0])]
        yield from crash.repaired(message, [edit for other in others for edit in _reshaped(crash, other, tensors[0])])


def _operands(crash: Crash) -> list[ast.expr]:
    node, holder = crash.node, crash.module.parent(crash.node)
    if isinstance(node, ast.Subscript) and not crash.says("of the mask"):
        return [node, holder.value] if isinstance(holder, ast.Assign) and node in holder.targets else []
    return crash.operands


def _was_taken_as(crash: Crash, other: ast.expr, model: ast.expr) -> bool:
    shape, wanted = crash.seen(other).shape, crash.seen(model).shape
    if shape == wanted or crash.elements(other) != crash.elements(model):
        return False
    is_lenient = not is_younger_than(crash.module, _STRICT_SHAPES)
    return is_lenient or [size for size in shape if size != 1] == [size for size in wanted if size != 1]


def _reshaped(crash: Crash, other: ast.expr, model: ast.expr) -> list[Edit]:
    module, rank = crash.module, len(crash.seen(model).shape)
    if rank <= 1:
        return replace(module, other, "{}.reshape(-1)" if rank else "{}.squeeze()", other)
    if any(isinstance(part, ast.Call) for part in walk(model)):  # it would run twice
        is_column = crash.seen(model).shape[1:] == (1,)
        return replace(module, other, "{}.reshape(-1, 1)", other) if is_column else []
    return replace(module, other, "{}.reshape_as({})", other, model)
