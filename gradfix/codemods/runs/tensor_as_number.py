"""GF411. A tensor of one element, where the code needs a Python number."""

import ast
from collections.abc import Iterator

from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    keyword,
    last_name,
)
from gradfix.analysis.torch_ops import as_operation
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes, leaves
from gradfix.model import Edit
from gradfix.rewrite.code import call_method, expression, replace
from gradfix.rewrite.lists import add_arguments, named

_AS_TEXT = ("format", "round")


@rule("GF411", "tensor-as-number")
def tensor_as_number(module: Module) -> Iterator[Diagnostic]:
    """A run died using a tensor of one element as a key, a size, text or JSON.

    Before PyTorch 0.4, an element or a full reduction of a plain tensor was a Python number. `names[label]` becomes
    `names[int(label)]`, and `json.dump` gets a `default` that writes tensors and NumPy values as numbers. A value that
    carries a gradient is converted only to be shown.
    """
    for crash in crashes(module, errors.NOT_A_NUMBER):
        message = f"`{module.brief(crash.node)}` needs a Python number, which this value no longer is."
        yield from crash.repaired(message, _as_json(crash) if crash.says("JSON") else _as_numbers(crash))


def _as_json(crash: Crash) -> list[Edit]:
    module, call = crash.module, crash.node
    if not isinstance(call, ast.Call) or qualified_name(module, call.func) not in ("json.dump", "json.dumps"):
        return []
    if keyword(call, "default") or keyword(call, "cls") or not crash.says(r"type (Tensor|u?int\d+|float\d+|bool_?) "):
        return []
    return add_arguments(module, call, named(module, "default", expression(module, "lambda value: value.tolist()")))


def _as_numbers(crash: Crash) -> Iterator[Edit]:
    module, node, operands = crash.module, crash.node, crash.operands
    is_shown = isinstance(node, ast.JoinedStr) or last_name(getattr(node, "func", node)) in _AS_TEXT
    if isinstance(node, ast.JoinedStr):
        operands = [part.value for part in node.values if isinstance(part, ast.FormattedValue) and part.format_spec]
    elif isinstance(node, ast.Subscript) and isinstance(holder := module.parent(node), ast.Assign):
        operands = [node.slice, holder.value] if node in holder.targets and crash.says("sequence") else [node.slice]
    elif isinstance(node, ast.Subscript | ast.Attribute | ast.AugAssign):
        operands = operands[1:]
    if crash.says("KeyError") and any(key.kind == "tensor" for key in crash.seen(crash.operands[0]).parts):
        return  # the keys that were stored need it too
    operation = as_operation(module, node)
    for value in (leaf for operand in operands for leaf in leaves(operand)):
        seen = crash.seen(value)
        is_subject = operation and value is operation.operand and (not operation.is_function or "float" in seen.dtype)
        if crash.elements(value) != 1 or is_subject or (seen.grad and not is_shown):
            continue
        if seen.kind == "tensor" and not seen.grad:
            yield from replace(module, value, "float({})" if "float" in seen.dtype else "int({})", value)
        elif seen.kind == "tensor" or seen.shape:
            yield from call_method(module, value, "item")
