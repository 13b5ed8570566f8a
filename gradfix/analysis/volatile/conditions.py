"""The condition under which a value is volatile, in a form that can be compared, negated and written out."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from gradfix.analysis.syntax import Module, last_name, walk
from gradfix.analysis.values import Dtype, Kind, values_of

_SWITCHES = ("training", "requires_grad")
_REPEATABLE = ast.Name | ast.Attribute | ast.Constant | ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Tuple | ast.List
_PAIRS = {ast.Eq | ast.NotEq: ("==", "!="), ast.Is | ast.IsNot: ("is", "is not"), ast.In | ast.NotIn: ("in", "not in")}


@dataclass(frozen=True)
class Condition:
    """`subject` is true, or with `negated` false. `opposite` is the negated subject as a person would write it."""

    subject: str
    opposite: str
    reads: frozenset[str]
    is_boolean: bool = False
    negated: bool = False

    def __invert__(self) -> Condition:
        return replace(self, negated=not self.negated)

    @property
    def text(self) -> str:
        """An expression that gives exactly `True` or `False`."""
        if self.negated:
            return self.opposite
        return self.subject if self.is_boolean else f"bool({self.subject})"


def is_boolean(module: Module, node: ast.expr) -> bool:
    """Whether the value is a `bool`. PyTorch's switches reject `0`, `1` and `None`."""
    if isinstance(node, ast.BoolOp):
        return all(is_boolean(module, value) for value in node.values)
    if isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)):
        return True
    if isinstance(node, ast.Attribute) and node.attr in _SWITCHES:
        return True
    values = values_of(module, node)
    return values.certainly(Kind.NUMBER) and values.dtype is Dtype.BOOL


def condition_of(module: Module, node: ast.expr) -> Condition | bool | None:
    """What a test or flag says. None if it cannot be evaluated a second time, somewhere else."""
    if isinstance(node, ast.Constant):
        return bool(node.value)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return negation(condition_of(module, node.operand))
    if node.lineno != node.end_lineno or not all(isinstance(inner, _REPEATABLE) for inner in walk(node)):
        return None
    return _from_text(module.source(node), last_name(node) in _SWITCHES and isinstance(node, ast.Attribute))


def _from_text(text: str, is_flag: bool) -> Condition:
    node = ast.parse(text, mode="eval").body
    reads = frozenset(ast.unparse(inner) for inner in walk(node) if last_name(inner))
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        words = next((pair for kinds, pair in _PAIRS.items() if isinstance(node.ops[0], kinds)), None)
        if words and not any(isinstance(side, ast.BoolOp | ast.Compare) for side in (node.left, *node.comparators)):
            left, right = (ast.get_source_segment(text, side) for side in (node.left, *node.comparators))
            is_negated = isinstance(node.ops[0], ast.NotEq | ast.IsNot | ast.NotIn)
            return Condition(f"{left} {words[0]} {right}", f"{left} {words[1]} {right}", reads, True, is_negated)
    opposite = f"not ({text})" if isinstance(node, ast.BoolOp) else f"not {text}"
    return Condition(text, opposite, reads, is_flag or isinstance(node, ast.Compare))


def negation(condition: Condition | bool | None) -> Condition | bool | None:
    if isinstance(condition, bool):
        return not condition
    return condition and ~condition


def translated(
    condition: Condition, module: Module, value_of: Callable[[str], ast.expr | None]
) -> Condition | bool | None:
    """A function's condition in the terms of a caller in `module`. `value_of` gives the caller's code for a name."""
    if not condition.subject:
        return None
    node = ast.parse(condition.subject, mode="eval").body
    values = {inner.id: value_of(inner.id) for inner in walk(node) if isinstance(inner, ast.Name)}
    given = {name: value for name, value in values.items() if value}
    result: Condition | bool | None
    if len(given) < len(values):
        return None
    if isinstance(node, ast.Name):
        result = condition_of(module, given[node.id])
    elif all(isinstance(value, ast.Name | ast.Attribute | ast.Constant) for value in given.values()):
        node = _Substitution(given).visit(node)
        if not any(isinstance(inner, ast.Name) for inner in walk(node)):
            result = _folded(node)
        else:
            is_repeatable = all(isinstance(inner, _REPEATABLE) for inner in walk(node))
            result = _from_text(ast.unparse(node), condition.is_boolean) if is_repeatable else None
    else:
        return None
    return negation(result) if condition.negated else result


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values[node.id]


def _folded(node: ast.expr) -> bool | None:
    """The value of a comparison of constants."""
    match node:
        case ast.Compare(ast.Constant(left), [ast.Eq() | ast.Is()], [ast.Constant(right)]):
            return left == right
        case ast.Compare(ast.Constant(left), [ast.In()], [ast.Tuple(items) | ast.List(items)]):
            return any(isinstance(item, ast.Constant) and item.value == left for item in items)
    return None
