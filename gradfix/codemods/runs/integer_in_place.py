"""GF413. An integer tensor that is updated in place with a float."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_younger_than
from gradfix.analysis.syntax import (
    Module,
    last_name,
    walk,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import expression, replace
from gradfix.rewrite.statements import replace_statement

_TRUE_DIVISION = (1, 6)


@rule("GF413", "integer-in-place")
def integer_in_place(module: Module) -> Iterator[Diagnostic]:
    """A run died dividing an integer tensor in place, or updating it with a float.

    The quotient used to be truncated, and a float was cast to the tensor's type. The same line often serves float
    tensors too, as when it averages a state dict, so the repair suits both: `t /= n` becomes
    `t.copy_(t.double() / n)`, and `t *= 0.9` becomes `t *= t.new_tensor(0.9)`.
    """
    for crash in crashes(module, errors.INTEGER_IN_PLACE):
        operands = crash.operands
        if (
            operands
            and not is_younger_than(module, _TRUE_DIVISION)
            and not any(isinstance(part, ast.Call) for part in walk(operands[0]))
        ):
            message = f"`{module.brief(crash.node)}` puts floats into an integer tensor, which is an error today."
            yield from crash.repaired(message, _repair(crash, *operands))


def _repair(crash: Crash, target: ast.expr, *others: ast.expr) -> list[Edit]:
    module, node = crash.module, crash.node
    if not (isinstance(getattr(node, "op", None), ast.Div) or last_name(getattr(node, "func", node)) == "div_"):
        return [edit for other in others for number in _floats(crash, other) for edit in _cast(crash, number, target)]
    if len(others) != 1 or crash.seen(others[0]).kind not in ("int", "float", "tensor"):
        return []
    divisor = (
        others[0]
        if crash.seen(others[0]).kind != "float"
        else expression(module, "{}.new_tensor({})", target, others[0])
    )
    if isinstance(node, ast.AugAssign):
        return replace_statement(module, node, expression(module, "{0}.copy_({0}.double() / {1})", target, divisor))
    return replace(module, node, "{0}.copy_({0}.double() / {1})", target, divisor)


def _floats(crash: Crash, operand: ast.expr) -> list[ast.expr]:
    """The operand if it is a float, or the float by which it multiplies an integer tensor."""
    if crash.seen(operand).kind == "float":
        return [operand]
    if isinstance(operand, ast.BinOp) and isinstance(operand.op, ast.Mult):
        for factor, tensor in ((operand.left, operand.right), (operand.right, operand.left)):
            if crash.seen(factor).kind == "float" and "int" in crash.seen(tensor).dtype:
                return [factor]
    return []


def _cast(crash: Crash, number: ast.expr, target: ast.expr) -> list[Edit]:
    return replace(crash.module, number, "{}.new_tensor({})", target, number)
