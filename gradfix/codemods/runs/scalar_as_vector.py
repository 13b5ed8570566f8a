"""GF410. A tensor with no dimension, where the code needs one."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import (
    Module,
    argument,
    integer,
    keyword,
    last_name,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell


@rule("GF410", "scalar-as-vector")
def scalar_as_vector(module: Module) -> Iterator[Diagnostic]:
    """A run died indexing, measuring, iterating over or joining a 0-dimensional tensor.

    Before PyTorch 0.4 no tensor had fewer than one dimension. `x[i]`, `len(x)` and `x.size(0)` get
    `torch.atleast_1d(x)`, and `torch.cat(xs)` becomes `torch.hstack(xs)`. Both leave vectors as they are.
    """
    for crash in crashes(module, errors.NO_DIMENSION):
        message = f"`{module.brief(crash.node)}` needs a dimension, and the value has none today."
        yield from crash.repaired(message, _joined(crash) or _widened(crash))


def _joined(crash: Crash) -> list[Edit]:
    module, call = crash.module, crash.node
    if not isinstance(call, ast.Call) or last_name(call.func) not in ("cat", "concatenate") or not call.args:
        return []
    parts, axis = crash.seen(call.args[0]).parts, argument(call, 1, "dim") or keyword(call, "axis")
    if not parts or any(len(part.shape) > 1 for part in parts) or (axis and integer(axis) not in (0, -1)):
        return []
    library = "torch" if last_name(call.func) == "cat" else "numpy"
    return replace(module, call, "{}({})", spell(module, f"{library}.hstack", call), call.args[0])


def _widened(crash: Crash) -> list[Edit]:
    module, node = crash.module, crash.node
    operand = node if crash.says("iteration over") and crash.elements(node) else next(iter(crash.operands), node)
    match operand:
        case ast.Attribute(tensor, "shape") | ast.Call(ast.Attribute(tensor, "size"), []):
            operand = tensor
    if isinstance(node, ast.Call) and crash.says("iteration over"):
        operand = next((given for given in (node, *crash.operands) if _is_scalar(crash, given)), operand)
    if not _is_scalar(crash, operand):
        return []
    library = "torch" if crash.seen(operand).kind == "tensor" else "numpy"
    return replace(module, operand, "{}({})", spell(module, f"{library}.atleast_1d", node), operand)


def _is_scalar(crash: Crash, node: ast.AST) -> bool:
    return crash.elements(node) == 1 and not crash.seen(node).shape
