"""GF267."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, is_fallback, may_be_older_than, silent_fix
from gradfix.analysis.graph import callees, classes_of
from gradfix.analysis.syntax import Module, Site, integer, is_name, walk
from gradfix.analysis.values import Kind, imports_library, operand_values
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace

_SCALAR_TENSORS = (0, 4)
_AGAINST_NOTHING = {(ast.Eq, 0), (ast.NotEq, 0), (ast.Gt, 0), (ast.LtE, 0), (ast.Lt, 1), (ast.GtE, 1)}


@rule("GF267", "empty-tensor-test", triggers=(".size()", ".dim()", ".ndimension()", ".shape"))
def empty_tensor_test(module: Module) -> Iterator[Diagnostic]:
    """A tensor is tested for being empty by its having no dimensions.

    Before PyTorch 0.4 only an empty tensor had none. Today an empty one has a size such as `(0,)`, so `if t.size():`
    and `t.dim() > 0` hold for it, and the branch for an empty selection is never taken.

    Before, with `--from-torch 0.3`:

    ```python
    import torch

    def best(scores):
        kept = torch.nonzero(scores > 0.5)
        if kept.size():
            return kept[0]
    ```

    After:

    ```python
    import torch

    def best(scores):
        kept = torch.nonzero(scores > 0.5)
        if kept.numel():
            return kept[0]
    ```

    `if t.size():` is fixed in code that is, or looks, older than 0.4. Newer code asks `t.dim() == 0` of a scalar, so
    that test, and those of `len(t.size())`, are fixed only if the age is known, and are otherwise reported.
    """
    if not may_be_older_than(module, _SCALAR_TENSORS):
        return
    for attribute in module.attributes("size", "shape", "dim", "ndimension"):
        measure = attribute if attribute.attr == "shape" else module.call_of(attribute)
        if not measure or getattr(measure, "args", None) or getattr(measure, "keywords", None):
            continue
        is_shape = attribute.attr in ("size", "shape")
        length = module.call_taking(measure) if is_shape else None
        count = length if length and is_name(length.func, "len") else measure
        is_rank = not is_shape or count is length
        is_test = _is_condition(module, count) or (is_rank and _is_compared_with_nothing(module, count))
        if (
            not is_test
            or not _is_tensor(module, attribute)
            or is_fallback(module, count)
            or _also_counts(module, count)
        ):
            continue
        message = f"`{module.brief(count)}` told an empty tensor before PyTorch 0.4; today one has a dimension."
        edits = replace(module, count, "{}.numel()", attribute.value)
        older = age_before(module, _SCALAR_TENSORS)
        ranks = {value.rank for value in operand_values(module, attribute.value).each}
        may_test_for_scalar = 0 in ranks and not (older and older.is_stated)
        if may_test_for_scalar and ranks == {0}:
            continue
        if not is_rank:
            is_meant = older and not may_test_for_scalar
            fix = silent_fix(module, _SCALAR_TENSORS, edits) if is_meant else Fix.unsafe(edits)
            yield Diagnostic(count, message, fix)
        elif older:
            yield Diagnostic(count, older.explain(message), older.fix(edits), older.note)


def _is_condition(module: Module, node: ast.AST) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.BoolOp):
        return _is_condition(module, parent)
    return getattr(parent, "test", None) is node or isinstance(getattr(parent, "op", None), ast.Not)


def _is_compared_with_nothing(module: Module, node: ast.AST) -> bool:
    match module.parent(node):
        case ast.Compare(left, [operator], [bound]) if left is node:
            return (type(operator), integer(bound)) in _AGAINST_NOTHING
    return False


def _also_counts(module: Module, node: ast.AST) -> bool:
    """`t.dim() == 0 or t.numel() == 0` was written for both."""
    joined = module.enclosing(node, ast.BoolOp)
    return bool(joined) and any(getattr(part, "attr", "") in ("numel", "nelement") for part in walk(joined or node))


def _is_tensor(module: Module, attribute: ast.Attribute) -> bool:
    """A queue has a `size()` too, and an array a `shape`."""
    values, call = operand_values(module, attribute.value), module.call_of(attribute)
    # An array's `size` cannot be called.
    values = values.without(Kind.ARRAY) if call else values
    if not values.certainly(Kind.TENSOR, Kind.UNKNOWN) or classes_of(Site(module, attribute.value)):
        return False
    if not call:
        return values.certainly(Kind.TENSOR)
    return not callees(module, call) and (values.seen_as(Kind.TENSOR) or imports_library(module, "torch"))
