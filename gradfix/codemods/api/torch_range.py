"""GF238."""

import ast
import math
from collections.abc import Iterator

from gradfix.analysis.age import library_calls
from gradfix.analysis.syntax import Module, argument, has_unpacking, integer, keyword
from gradfix.analysis.values import Dtype, Kind, number, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import Operand, expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import arguments_of, named, set_arguments
from gradfix.rewrite.renames import rename_use

_MESSAGE = "`torch.range` is deprecated; `torch.arange` leaves out the end, and gives integers for integers."


@rule("GF238", "torch-range", triggers=("range(",))
def torch_range(module: Module) -> Iterator[Diagnostic]:
    """`torch.range` is deprecated.

    It includes its end and gives floats; `torch.arange` does neither. The fix moves the end and keeps the type. A
    computed or fractional start or step is reported, unless all three numbers are written out.

    Before:

    ```python
    import torch

    positions = torch.range(0, len(words) - 1)
    ```

    After:

    ```python
    import torch

    positions = torch.arange(0.0, len(words))
    ```
    """
    for call, _ in library_calls(module, {"torch.range"}):
        edits = _as_arange(module, call)
        yield Diagnostic(call, _MESSAGE, Fix.safe(edits) if edits else MANUAL)


def _as_arange(module: Module, call: ast.Call) -> list[Edit]:
    start, end, step = argument(call, 0, "start"), argument(call, 1, "end"), argument(call, 2, "step")
    if not start or not end or has_unpacking(call):
        return []
    stop = _whole_stop(module, start, end, integer(step) if step else 1) or _literal_stop(start, end, step)
    if not stop:
        return []
    changed: dict[ast.AST, Operand] = {end: stop}
    added: list[Operand] = []
    is_typed = keyword(call, "dtype") or keyword(call, "out") or module.attribute_of(call) == "long"
    if not is_typed and (first := number(start)) is not None:
        changed[start] = repr(float(first))
    elif not is_typed:
        added.append(named(module, "dtype", expression(module, "{}()", spell(module, "torch.get_default_dtype", call))))
    changed |= {
        given: named(module, given.arg or "", changed[given.value]) for given in call.keywords if given.value in changed
    }
    arguments = [*(changed.get(passed, passed) for passed in arguments_of(call)), *added]
    return rename_use(module, call.func, "torch.arange") + set_arguments(module, call, arguments)


def _whole_stop(module: Module, start: ast.expr, end: ast.expr, step: int | None) -> Operand | None:
    """The whole number just beyond `end`, for a sequence of whole numbers."""
    if not step or not _is_integer(module, start):
        return None
    beyond = 1 if step > 0 else -1
    if (last := integer(end)) is not None:
        return str(last + beyond)
    template = "{} + 1" if step > 0 else "{} - 1"
    is_one_less = step > 0 and isinstance(end, ast.BinOp) and isinstance(end.op, ast.Sub) and integer(end.right) == 1
    if _is_integer(module, end):
        return end.left if is_one_less and isinstance(end, ast.BinOp) else expression(module, template, end)
    rounding = spell(module, "math.floor" if step > 0 else "math.ceil", end)
    if is_one_less and isinstance(end, ast.BinOp):
        return expression(module, "{}({})", rounding, end.left)
    return expression(module, template, expression(module, "{}({})", rounding, end))


def _literal_stop(start: ast.expr, end: ast.expr, step: ast.expr | None) -> str | None:
    """Half a step beyond the last value, where rounding cannot add or lose one."""
    first, last, stride = number(start), number(end), number(step) if step else 1
    if first is None or last is None or not stride:
        return None
    steps = math.floor((last - first) / stride + 1) - 1
    return f"{first + (steps + 0.5) * stride:.12g}"


def _is_integer(module: Module, node: ast.expr) -> bool:
    values = values_of(module, node)
    return values.certainly(Kind.NUMBER) and values.dtype is Dtype.INTEGER
