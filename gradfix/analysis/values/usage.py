"""What the uses of a variable prove about its value."""

import ast

from gradfix.analysis.flow import uses_of
from gradfix.analysis.module import Module
from gradfix.analysis.scopes import binding_of
from gradfix.analysis.tree import last_name
from gradfix.analysis.values.model import TENSOR, Kind, Value, Values
from gradfix.analysis.values.tables import TENSOR_ONLY, words

_TYPE_TESTS = words("isinstance type hasattr is_tensor")
_CHANGES_RANK = words("unsqueeze_ squeeze_ resize_ resize_as_ set_")
_PROOFS = TENSOR_ONLY | words("backward numel nelement dim numpy size")


def refined_by_use(module: Module, target: ast.AST, values: Values) -> Values:
    """The values of a variable, given that the code which uses it runs."""
    if not values.seen_as(Kind.UNKNOWN, Kind.TENSOR):
        return values
    binding = binding_of(module, target)
    uses = uses_of(module, binding) if binding else []
    calls = [call for use in uses if (call := _method_call(module, use))]
    if any(last_name(call.func) in _CHANGES_RANK and isinstance(module.parent(call), ast.Expr) for call in calls):
        return values.map(lambda each: each.with_rank(None) if each.kind is Kind.TENSOR else each)
    proofs = [call for call in calls if (last_name(call.func) or "").removesuffix("_") in _PROOFS]
    if not proofs or any(_is_tested(module, use) for use in uses):
        return values
    values = values.map(lambda each: TENSOR if each.kind is Kind.UNKNOWN else each)
    return values.map(_with_one_element) if any(map(_is_plain_backward, proofs)) else values


def _method_call(module: Module, use: ast.expr) -> ast.Call | None:
    parent = module.parent(use)
    if isinstance(parent, ast.Attribute) and parent.attr == "data":
        parent = module.parent(parent)
    return module.call_of(parent) if isinstance(parent, ast.Attribute) else None


def _is_tested(module: Module, use: ast.expr) -> bool:
    parent = module.parent(use)
    return isinstance(parent, ast.Call) and last_name(parent.func) in _TYPE_TESTS


def _is_plain_backward(call: ast.Call) -> bool:
    has_gradient = call.args or any(each.arg in ("gradient", None) for each in call.keywords)
    return last_name(call.func) == "backward" and not has_gradient


def _with_one_element(value: Value) -> Value:
    return value._replace(single=True) if value.kind is Kind.TENSOR and value.rank != 0 else value
