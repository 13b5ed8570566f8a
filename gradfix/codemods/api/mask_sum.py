"""GF203. Sums of comparisons, which counted while comparisons gave bytes."""

import ast
from collections.abc import Iterator

from gradfix.analysis.calls import origins
from gradfix.analysis.consumers import after_update, consumers, in_arithmetic
from gradfix.analysis.flow import uses_of
from gradfix.analysis.module import Module, Site
from gradfix.analysis.operations import operation_on, operations
from gradfix.analysis.releases.age import age_before
from gradfix.analysis.releases.guards import is_guarded
from gradfix.analysis.scopes import assignment_targets, binding_of
from gradfix.analysis.tree import last_name
from gradfix.analysis.values import Dtype, Kind, hints
from gradfix.analysis.values.masks import (
    BOOLEAN_COMPARISONS,
    number,
    operand_values,
    selects,
)
from gradfix.analysis.values.tables import CASTS, TENSOR_ONLY
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.groups import replace_group
from gradfix.rewrite.statements import assignment, replace_statement

_METHODS = {"eq": ast.Eq, "ne": ast.NotEq, "gt": ast.Gt, "ge": ast.GtE, "lt": ast.Lt, "le": ast.LtE}
_MIRRORED = {ast.Gt: ast.Lt, ast.Lt: ast.Gt, ast.GtE: ast.LtE, ast.LtE: ast.GtE}


@rule("GF203", "mask-sum", triggers=("+", "add"), turn=Turn.LATE)
def mask_sum(module: Module) -> Iterator[Diagnostic]:
    """A sum of comparisons, which no longer counts past 1.

    Comparisons gave bytes before PyTorch 1.2, so their sum counted how many held. The sum of booleans is their `or`.

    Before:

    ```python
    import torch

    def intersection(prediction, label):
        return (torch.eq(prediction, 1) + torch.eq(label, 1)).eq(2).sum()
    ```

    After:

    ```python
    import torch

    def intersection(prediction, label):
        return (torch.eq(prediction, 1).byte() + torch.eq(label, 1)).eq(2).sum()
    ```

    A sum that is tested against 2 or more is fixed in code of any age. One that only selects, or is tested against 0,
    means the same today and is left alone. Any other is fixed if `--from-torch` or a pin names a release before 1.2,
    and reported if only old idioms suggest one.
    """
    for node, left, right in _sums(module):
        if any(hints.is_spoiled(hints.MASK, each) or isinstance(each, ast.Constant) for each in (left, right)):
            continue
        if not (
            hints.may_be(hints.MASK, module, left) and hints.may_be(hints.MASK, module, right)
        ) and not _is_counted_nearby(module, node):
            continue
        starts = _results(module, node, left)
        uses = [use for start in starts for use in consumers(start, _in_sum)]
        is_counted = any(_tests_count(*use) for use in uses)
        age = None if is_counted or all(_tests_truth(*use) for use in uses) else age_before(module, BOOLEAN_COMPARISONS)
        if not (is_counted or age) or not _adds_masks(module, left, right, starts) or is_guarded(module, node):
            continue
        message = f"`{module.brief(node)}` counted before PyTorch 1.2, but a sum of booleans is never more than 1."
        edits = _counting(module, node, left, right)
        if age:
            yield Diagnostic(node, age.explain(message), age.fix(edits), age.note)
        else:
            yield Diagnostic(node, message, Fix.safe(edits))


def _sums(module: Module) -> Iterator[tuple[ast.AST, ast.expr, ast.expr]]:
    for node in module.nodes(ast.BinOp):
        # In `a + b + c`, it is enough for the first sum to count.
        if isinstance(node.op, ast.Add) and not (
            isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add)
        ):
            yield node, node.left, node.right
    yield from ((each, each.target, each.value) for each in module.nodes(ast.AugAssign) if _adds_to_variable(each))
    yield from (
        (each.call, each.operand, other) for each in operations(module, "add", "add_") if (other := each.argument(0))
    )


def _is_counted_nearby(module: Module, node: ast.AST) -> bool:
    while longer := in_arithmetic(module, node, ast.Add):
        node = longer
    bindings = [binding_of(module, each) for each in assignment_targets(module, node) if isinstance(each, ast.Name)]
    uses = [use for each in bindings if each for use in uses_of(module, each)]
    return any(_tests_count(module, each) for each in (node, *uses))


def _update_statement(module: Module, node: ast.AST) -> ast.stmt | None:
    """The statement, if the sum is `a += b` or a lone `a.add_(b)`."""
    parent = module.parent(node)
    if isinstance(node, ast.Call) and last_name(node.func) == "add_" and isinstance(parent, ast.Expr):
        return parent
    return node if isinstance(node, ast.AugAssign) else None


def _results(module: Module, node: ast.AST, left: ast.expr) -> list[Site]:
    if isinstance(node, ast.AugAssign):
        return after_update(module, node)
    if not _update_statement(module, node):
        return [Site(module, node)]
    same = [
        each for each in module.mentions(last_name(left) or "") if module.function_of(each) is module.function_of(left)
    ]
    return [Site(module, each) for each in same if module.span(each).start > module.span(node).end]


def _adds_to_variable(statement: ast.AugAssign) -> bool:
    return isinstance(statement.op, ast.Add) and not isinstance(statement.target, ast.Subscript)


def _adds_masks(module: Module, left: ast.expr, right: ast.expr, results: list[Site]) -> bool:
    if any(isinstance(each, ast.Constant | ast.List | ast.Tuple | ast.JoinedStr) for each in (left, right)):
        return False
    second = operand_values(module, right)
    if second.dtype is not Dtype.BOOL or not second.certainly(Kind.TENSOR, Kind.UNKNOWN):
        return False
    first = operand_values(module, left)
    if first.dtype is not Dtype.BOOL or not first.certainly(Kind.TENSOR, Kind.UNKNOWN):
        return False
    return (
        first.seen_as(Kind.TENSOR) or second.seen_as(Kind.TENSOR) or any(_has_tensor_method(each) for each in results)
    )


def _has_tensor_method(result: Site) -> bool:
    uses = consumers(result, _in_test)
    return any(use.module.attribute_of(use.node) in (*CASTS, *TENSOR_ONLY, *_METHODS) for use in uses)


def _in_sum(module: Module, node: ast.AST) -> ast.AST | None:
    operation = operation_on(module, node)
    if operation and operation.name in ("add", "float", "long", "int", "double", "byte", "max", "numpy"):
        return operation.call
    return in_arithmetic(module, node, ast.Add)


def _in_test(module: Module, node: ast.AST) -> ast.AST | None:
    parent = module.parent(node)
    return parent if isinstance(parent, ast.Compare) else in_arithmetic(module, node, ast.Add)


def _test(module: Module, node: ast.AST) -> tuple[type[ast.cmpop], float] | None:
    """The comparison with a constant that is applied to `node`."""
    parent, operation = module.parent(node), operation_on(module, node)
    if operation and operation.name in _METHODS:
        operator, other = _METHODS[operation.name], operation.argument(0, "other")
    elif isinstance(parent, ast.Compare) and len(parent.ops) == 1:
        operator, other = type(parent.ops[0]), parent.comparators[0]
        if other is node:
            operator, other = _MIRRORED.get(operator, operator), parent.left
    else:
        return None
    bounds = [number(each.node) for each in origins(Site(module, other), True)] if other else []
    known = [each for each in bounds if each is not None]
    return (operator, max(known)) if known and (len(known) == len(bounds) or max(known) > 1) else None


def _tests_count(module: Module, node: ast.AST) -> bool:
    """Whether the test has the same result for both booleans."""
    test = _test(module, node)
    return test is not None and (test[1] > 1 or test in ((ast.Gt, 1), (ast.LtE, 1)))


def _tests_truth(module: Module, node: ast.AST) -> bool:
    test, parent = _test(module, node), module.parent(node)
    if isinstance(parent, ast.AugAssign) and parent.target is node:
        return True
    return selects(module, node) or (test is not None and (test[1] < 1 or test[0] in (ast.GtE, ast.Lt)))


def _counting(module: Module, node: ast.AST, left: ast.expr, right: ast.expr) -> list[Edit]:
    if statement := _update_statement(module, node):
        return replace_statement(module, statement, assignment(module, left, "{}.byte() + {}", left, right))
    return replace_group(module, left, "{}.byte()", left)
