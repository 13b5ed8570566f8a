"""Masks: which tensors are boolean or bytes, and where they select elements."""

import ast

from gradfix.analysis.syntax import Module, argument
from gradfix.analysis.torch_ops import Operation, index_holder, operation_on, operation_taking
from gradfix.analysis.values import Dtype, Kind, Values

# Comparisons gave bytes before this release, and `~` on bytes was a logical not.
BOOLEAN_COMPARISONS = (1, 2)
# These take only a boolean mask today.
MASKED = ("masked_fill", "masked_fill_", "masked_select", "masked_scatter", "masked_scatter_")


def may_be(values: Values, dtype: Dtype) -> bool:
    return any(value.kind is Kind.TENSOR and value.dtype is dtype for value in values.each)


def is_boolean(values: Values) -> bool:
    """Whether the value is a comparison's result, and the only kind it is seen to have is a tensor."""
    return values.dtype is Dtype.BOOL and values.seen_as(Kind.TENSOR) and values.certainly(Kind.TENSOR, Kind.UNKNOWN)


def is_mask(values: Values) -> bool:
    """Whether the value is a tensor of booleans or bytes, whichever path it took."""
    has_mask_type = all(value.dtype in (Dtype.BOOL, Dtype.BYTE) for value in values.each)
    return has_mask_type and values.seen_as(Kind.TENSOR) and values.certainly(Kind.TENSOR, Kind.UNKNOWN)


def mask_of(operation: Operation) -> ast.expr | None:
    if operation.name in MASKED:
        return operation.argument(0, "mask")
    if operation.name == "where" and operation.is_function:
        return argument(operation.call, 0, "condition") if len(operation.call.args) > 1 else None
    return None


def is_mask_argument(module: Module, node: ast.AST) -> bool:
    operation = operation_taking(module, node)
    return operation is not None and mask_of(operation) is node


def selects(module: Module, node: ast.AST) -> bool:
    """Whether a mask in this place picks elements, so that only being zero or not matters."""
    operation = operation_on(module, node)
    is_tested = operation is not None and operation.name in ("nonzero", "any", "all", "bool")
    return is_tested or index_holder(module, node) is not None or is_mask_argument(module, node)
