"""The results of arithmetic, comparison and indexing."""

import ast
from collections.abc import Callable

from gradfix.analysis.syntax import integer
from gradfix.analysis.values.model import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    PANDAS,
    SET,
    STRING,
    UNKNOWN,
    Dtype,
    Kind,
    Value,
    Values,
    one_of,
)

_NUMERIC = (Kind.TENSOR, Kind.ARRAY, Kind.NUMBER)
_BITWISE = ast.BitAnd | ast.BitOr | ast.BitXor


def pairwise(combine: Callable[[Value, Value], Value], left: Values, right: Values) -> Values:
    """Combines every pair. `None` is no operand: a program that runs has replaced it by then."""
    lefts, rights = (side.without(Kind.NONE).each or side.each for side in (left, right))
    return one_of(combine(first, second) for first in lefts for second in rights)


def floating(dtype: Dtype | None) -> Dtype | None:
    return dtype and (dtype if dtype.is_floating else Dtype.FLOAT)


def broadcast(left: Value, right: Value) -> Value:
    """The kind and shape of an elementwise result, with the promoted element type."""
    if PANDAS in (left, right) and Kind.TENSOR not in (left.kind, right.kind):
        return PANDAS
    kinds = (left.kind, right.kind)
    # An unknown operand may be a tensor, which would make the result one.
    kind = next((candidate for candidate in (Kind.TENSOR, Kind.UNKNOWN, Kind.ARRAY) if candidate in kinds), Kind.NUMBER)
    if kind is Kind.NUMBER and not all(candidate in _NUMERIC for candidate in kinds):
        return UNKNOWN
    if kind is Kind.NUMBER:
        return Value(kind, _promoted(left, right))
    first, second = (0 if side.kind is Kind.NUMBER else side.rank for side in (left, right))
    rank = None if first is None or second is None else max(first, second)
    if kind is Kind.UNKNOWN:
        return UNKNOWN.with_rank(rank)
    return Value(kind, _promoted(left, right), rank, rank != 0 and left.has_one_element and right.has_one_element)


def _promoted(left: Value, right: Value) -> Dtype | None:
    if left.kind is right.kind is Kind.NUMBER and Dtype.FLOAT in (left.dtype, right.dtype):
        return Dtype.FLOAT
    strong, weak = sorted((left, right), key=_priority, reverse=True)
    if strong.dtype and strong.dtype.is_floating and weak.kind is Kind.NUMBER:
        return strong.dtype
    if not strong.dtype or not weak.dtype:
        return None
    if _priority(strong) > _priority(weak) and _category(strong.dtype) >= _category(weak.dtype):
        return strong.dtype
    if strong.kind is Kind.ARRAY and weak.dtype.is_floating and not strong.dtype.is_floating:
        return Dtype.DOUBLE
    return max(strong.dtype, weak.dtype)


def _priority(value: Value) -> int:
    """A number or a 0-dimensional tensor changes the other operand's type only if its category is higher."""
    return 0 if value.kind is Kind.NUMBER else 1 if value.rank == 0 else 2


def _category(dtype: Dtype) -> int:
    return 2 if dtype.is_floating else int(dtype is not Dtype.BOOL)


def arithmetic(operator: ast.operator, left: Value, right: Value) -> Value:
    if left.kind is Kind.STRING or (left == UNKNOWN and right == STRING and isinstance(operator, ast.Add)):
        return STRING
    if SET in (left, right) and isinstance(operator, _BITWISE | ast.Sub):
        return SET
    if isinstance(operator, ast.Add | ast.Mult) and {left.kind, right.kind} & {Kind.SEQUENCE, Kind.SHAPE}:
        return _joined(operator, left, right)
    result = broadcast(left, right)
    are_masks = left.dtype is right.dtype is Dtype.BOOL
    if are_masks and result.kind is Kind.UNKNOWN and isinstance(operator, _BITWISE | ast.Mult):
        return result.with_dtype(Dtype.BOOL)
    if isinstance(operator, ast.MatMult):
        return result.with_rank(product_rank(left.rank, right.rank))
    if isinstance(operator, ast.Div):
        return divided(result)
    if result.kind is Kind.NUMBER and result.dtype is Dtype.BOOL and not isinstance(operator, _BITWISE):
        return result.with_dtype(Dtype.INTEGER)
    return result


def powered(results: Values, exponent: ast.expr | None) -> Values:
    """An integer to a negative power is a float."""
    literal = integer(exponent)
    is_whole = literal is not None and literal >= 0
    return results if is_whole else results.map(lambda value: NUMBER if value == INTEGER else value)


def product_rank(left: int | None, right: int | None) -> int | None:
    """The rank of `left @ right`, which loses a dimension for each operand that is a vector."""
    if not left or not right:
        return None
    return left + right - 2 if 1 in (left, right) else max(left, right)


def divided(value: Value) -> Value:
    if value.kind is Kind.ARRAY and value.dtype and not value.dtype.is_floating:
        return value.with_dtype(Dtype.DOUBLE)
    return value.with_dtype(Dtype.FLOAT if value.kind is Kind.NUMBER else floating(value.dtype))


def _joined(operator: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Add) and left.kind is right.kind is Kind.SHAPE:
        return Value(Kind.SHAPE)
    others = {left.kind, right.kind} - {Kind.SEQUENCE, Kind.SHAPE, Kind.NUMBER}
    return Value(Kind.ARRAY) if Kind.ARRAY in others else UNKNOWN if others else Value(Kind.SEQUENCE)


def in_place(operator: ast.operator, left: Value, right: Value) -> Value:
    """`left += right`, which keeps the element type and shape of a tensor or an array."""
    is_kept = left.kind in (Kind.TENSOR, Kind.ARRAY) and not isinstance(operator, ast.MatMult)
    return left if is_kept else arithmetic(operator, left, right)


def comparison(left: Value, right: Value) -> Value:
    kinds = {left.kind, right.kind}
    if PANDAS in (left, right) and Kind.TENSOR not in kinds:
        return PANDAS
    if kinds & {Kind.STRING, Kind.NONE, Kind.SHAPE} or not kinds & {Kind.TENSOR, Kind.ARRAY, Kind.UNKNOWN}:
        return BOOLEAN if Kind.ARRAY not in kinds else UNKNOWN
    return broadcast(left, right).with_dtype(Dtype.BOOL)


def indexed(value: Value, indices: list[tuple[ast.expr, Values]]) -> Value:
    """An element or a part of a tensor or an array."""
    changes = [_rank_change(*change) for change in indices]
    advanced = sum(index.seen_as(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE) for _, index in indices)
    known = [change for change in changes if change is not None]
    if value.rank is None or len(known) < len(changes) or advanced > 1:
        is_part = any(isinstance(node, ast.Slice) for node, _ in indices) or advanced
        return value.with_rank(None) if value.kind is Kind.TENSOR or is_part else UNKNOWN
    rank = value.rank + sum(known)
    if value.kind is Kind.ARRAY and rank <= 0:
        return array_element(value)
    # Index 0 of a 0-dimensional tensor is an error today. It used to be that element.
    return value.with_rank(max(rank, 0))


def array_element(array: Value) -> Value:
    dtype = array.dtype
    return Value(Kind.NUMBER, dtype and (Dtype.BOOL, Dtype.INTEGER, Dtype.FLOAT)[_category(dtype)])


def _rank_change(node: ast.expr, index: Values) -> int | None:
    if isinstance(node, ast.Slice) or (isinstance(node, ast.Constant) and node.value is Ellipsis):
        return 0
    if index.certainly(Kind.NONE):
        return 1
    if index.certainly(Kind.NUMBER):
        return -1
    if index.certainly(Kind.TENSOR, Kind.ARRAY) and index.rank is not None and index.dtype:
        return index.rank - 1 if index.dtype is Dtype.INTEGER else 1 - index.rank
    return None
