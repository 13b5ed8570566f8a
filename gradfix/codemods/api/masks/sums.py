"""GF203. Sums of comparisons, which counted while comparisons gave bytes."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import Age, age_before, decides, is_guarded, is_old
from gradfix.analysis.graph import Place, comes_from, members, origins
from gradfix.analysis.memory import Alias, mutations
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    binding_of,
    is_none,
    last_name,
    same_code,
    unused_name,
    uses_of,
)
from gradfix.analysis.torch_ops import (
    after_update,
    as_operation,
    consumers,
    in_arithmetic,
    operation_on,
    operations,
    operations_with,
)
from gradfix.analysis.values import CASTS, TENSOR_ONLY, Dtype, Kind, number, operand_values
from gradfix.codemods.api import hints
from gradfix.codemods.api.masks.recognition import BOOLEAN_COMPARISONS, is_boolean, selects
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.operators import replace_group
from gradfix.rewrite.statements import assignment, insert_before, replace_statement

_METHODS = {"eq": ast.Eq, "ne": ast.NotEq, "gt": ast.Gt, "ge": ast.GtE, "lt": ast.Lt, "le": ast.LtE}
_ADDERS = ("operator.add", "operator.iadd", "operator.__add__", "torch.add")
_KEEPS_COUNT = (operations_with(element="cast") - {"bool"}) | {"max", "numpy"}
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

    A sum that is itself tested against 2 or more is fixed in code of any age. One that only selects, or is tested
    against 0, means the same today and is left alone.
    Any other is fixed if `--from-torch` or a pin names a release before 1.2,
    and reported if only old idioms suggest one. `a += b`, `a[1:] += b`, `add` and `reduce` with an addition count too.
    """
    for node, left, right in _sums(module):
        if any(hints.is_spoiled(hints.MASK, side) or isinstance(side, ast.Constant) for side in (left, right)):
            continue
        if not (
            hints.may_be(hints.MASK, module, left) and hints.may_be(hints.MASK, module, right)
        ) and not _is_counted_nearby(module, node):
            continue
        starts = _results(module, node, left)
        is_counted, age = _counts(module, node, starts)
        if (is_counted or age) and _adds_masks(module, left, right, starts) and not is_guarded(module, node):
            yield _diagnose(module, node, starts, age, _counting(module, node, left, right))
    for call, masks in _folds(module):
        is_counted, age = _counts(module, call, [Site(module, call)])
        if is_counted or age:
            item = unused_name(module, "each")
            edits = replace(module, masks, f"[{item}.byte() for {item} in {{}}]", masks)
            yield _diagnose(module, call, [Site(module, call)], age, edits)


def _counts(module: Module, node: ast.AST, results: list[Site]) -> tuple[bool, Age | None]:
    """Whether the code shows that the sum is a count, or else the code's age if that decides."""
    uses = [use for start in results for use in consumers(start, _in_sum)]
    if any(_tests_count(*use) and _is_at_most_one(use) for use in uses):
        return True, None
    if uses and all(_tests_truth(*use) for use in uses):
        return False, None
    return (True, None) if _is_counted_again(module, node) else (False, age_before(module, BOOLEAN_COMPARISONS))


def _is_at_most_one(tested: Site) -> bool:
    """Whether only booleans reach a test, so that it has one result. Adding a number on the way gives it a meaning."""

    def uncast(module: Module, node: ast.AST) -> ast.AST | None:
        operation = as_operation(module, node)
        return operation.operand if operation and operation.name in _KEEPS_COUNT else None

    def is_mask(place: Place) -> bool:
        values = operand_values(place.module, place.node)
        return values.dtype is Dtype.BOOL or _is_sum_of_masks(place.module, place.node)

    trail = comes_from(tested, uncast)
    is_edited = any(uncast(*step.site) and any(mutations(Alias(*step.site))) for step in trail.steps)
    return (all(map(is_mask, trail.ends)) and not is_edited) or is_old(tested.module)


def _is_sum_of_masks(module: Module, node: ast.AST) -> bool:
    """Its operands may be of unknown kind, and then the value analysis gives the sum no element type."""
    parent = module.parent(node)
    if isinstance(parent, ast.AugAssign) and parent.target is node:
        return _is_boolean(module, parent.value)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return all(_is_boolean(module, side) or _is_sum_of_masks(module, side) for side in (node.left, node.right))
    return isinstance(node, ast.Call) and last_name(node.func) == "reduce"


def _is_counted_again(module: Module, node: ast.AST) -> bool:
    """Whether the function writes the same sum a second time, and tests that one against 2 or more."""
    if not isinstance(node, ast.BinOp):
        return False
    function, names = module.function_of(node), module.mentions(last_name(node.left) or "")
    sums = [module.parent(name) for name in names if module.function_of(name) is function]
    return any(
        isinstance(operation, ast.BinOp) and same_code(operation, node) and _tests_count(module, operation)
        for operation in sums
    )


def _diagnose(module: Module, node: ast.AST, results: list[Site], age: Age | None, edits: list[Edit]) -> Diagnostic:
    message = f"`{module.brief(node)}` counted before PyTorch 1.2, but a sum of booleans is never more than 1."
    if not edits:
        return Diagnostic(node, f"{message} Make the tensor that takes the sum one of bytes.")
    if age:
        return Diagnostic(node, age.explain(message), age.fix(edits), age.note)
    uses = [
        use for start in results for use in consumers(start, _in_sum) if _tests_count(*use) or not _tests_truth(*use)
    ]
    counts = [use for use in uses if _tests_count(*use)]
    is_sure = not counts or decides(Site(module, node), counts, uses)
    return Diagnostic(node, message, Fix.safe(edits) if is_sure else Fix.unsafe(edits))


def _folds(module: Module) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Each `reduce(add, masks)`."""
    for call in module.calls("reduce"):
        match call.args:
            case [ast.Lambda(body=ast.BinOp(ast.Name(), ast.Add(), ast.Name())), masks]:
                pass
            case [function, masks] if qualified_name(module, function) in _ADDERS:
                pass
            case _:
                continue
        found = members(Site(module, masks))
        if found and all(is_boolean(operand_values(*source)) for source in found):
            yield call, masks


def _sums(module: Module) -> Iterator[tuple[ast.AST, ast.expr, ast.expr]]:
    for node in module.nodes(ast.BinOp):
        # In `a + b + c`, it is enough for the first sum to count.
        if isinstance(node.op, ast.Add) and not (
            isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add)
        ):
            yield node, node.left, node.right
    for update in module.nodes(ast.AugAssign):
        if isinstance(update.op, ast.Add):
            yield update, _whole(update.target), update.value
    yield from (
        (operation.call, operation.operand, other)
        for operation in operations(module, "add", "add_")
        if (other := operation.argument(0))
    )


def _is_counted_nearby(module: Module, node: ast.AST) -> bool:
    while longer := in_arithmetic(module, node, ast.Add):
        node = longer
    bindings = [
        binding_of(module, target) for target in assignment_targets(module, node) if isinstance(target, ast.Name)
    ]
    uses = [use for binding in bindings if binding for use in uses_of(module, binding)]
    return any(_tests_count(module, use) for use in (node, *uses))


def _update_statement(module: Module, node: ast.AST) -> ast.stmt | None:
    """The statement, if the sum is `a += b` or a lone `a.add_(b)`."""
    parent = module.parent(node)
    if isinstance(node, ast.Call) and last_name(node.func) == "add_" and isinstance(parent, ast.Expr):
        return parent
    return node if isinstance(node, ast.AugAssign) else None


def _results(module: Module, node: ast.AST, left: ast.expr) -> list[Site]:
    if receiver := _receiver(module, node):
        left = receiver
    elif isinstance(node, ast.AugAssign):
        return after_update(module, node)
    elif not _update_statement(module, node):
        return [Site(module, node)]
    same = [
        mention
        for mention in module.mentions(last_name(left) or "")
        if module.function_of(mention) is module.function_of(left)
    ]
    return [Site(module, use) for use in same if module.span(use).start > module.span(node).end]


def _whole(target: ast.expr) -> ast.expr:
    return _whole(target.value) if isinstance(target, ast.Subscript) else target


def _receiver(module: Module, node: ast.AST) -> ast.expr | None:
    """`mask`, for `mask[1:] += other` and for `mask[1:] = mask[1:] + other`."""
    targets = [node.target] if isinstance(node, ast.AugAssign) else assignment_targets(module, node)
    wholes = [_whole(target) for target in targets if isinstance(target, ast.Subscript)]
    return next((target for target in wholes if isinstance(node, ast.AugAssign) or _is_boolean(module, target)), None)


def _is_boolean(module: Module, node: ast.expr) -> bool:
    values = operand_values(module, node)
    return values.dtype is Dtype.BOOL and values.certainly(Kind.TENSOR, Kind.UNKNOWN)


def _adds_masks(module: Module, left: ast.expr, right: ast.expr, results: list[Site]) -> bool:
    if any(isinstance(side, ast.Constant | ast.List | ast.Tuple | ast.JoinedStr) for side in (left, right)):
        return False
    if not _is_boolean(module, right) or not (_is_boolean(module, left) or _gathers_masks(module, left)):
        return False
    is_tensor = any(operand_values(module, side).seen_as(Kind.TENSOR) for side in (left, right))
    return is_tensor or any(_has_tensor_method(source) for source in results)


def _gathers_masks(module: Module, total: ast.expr) -> bool:
    """Whether a variable that starts as `None` holds only masks and its own sums, whose type it cannot then tell."""
    others = [source for source in origins(Site(module, total)) if source.node is not module.parent(total)]
    masks = [source for source in others if not is_none(source.node)]
    return 0 < len(masks) < len(others) and all(is_boolean(operand_values(*source)) for source in masks)


def _has_tensor_method(result: Site) -> bool:
    uses = consumers(result, _in_test)
    return any(use.module.attribute_of(use.node) in (*CASTS, *TENSOR_ONLY, *_METHODS) for use in uses)


def _in_sum(module: Module, node: ast.AST) -> ast.AST | None:
    operation = operation_on(module, node)
    if operation and (operation.name == "add" or operation.name in _KEEPS_COUNT):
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
    bounds = [number(source.node) for source in origins(Site(module, other), True)] if other else []
    known = [bound for bound in bounds if bound is not None]
    return (operator, max(known)) if known and (len(known) == len(bounds) or max(known) > 1) else None


def _tests_count(module: Module, node: ast.AST) -> bool:
    """Whether the test has the same result for both booleans."""
    test = _test(module, node)
    return test is not None and (test[1] > 1 or test in ((ast.Gt, 1), (ast.LtE, 1)))


def _tests_truth(module: Module, node: ast.AST) -> bool:
    test, parent = _test(module, node), module.parent(node)
    is_stored_into = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    if is_stored_into or (isinstance(parent, ast.AugAssign) and parent.target is node):
        return True
    return selects(module, node) or (test is not None and (test[1] < 1 or test[0] in (ast.GtE, ast.Lt)))


def _counting(module: Module, node: ast.AST, left: ast.expr, right: ast.expr) -> list[Edit]:
    if receiver := _receiver(module, node):
        # A copy in bytes would hide the update from the caller.
        if not last_name(receiver) or any(
            isinstance(source.node, ast.arg) for source in origins(Site(module, receiver))
        ):
            return []
        widening = assignment(module, module.source(receiver), "{}.byte()", module.source(receiver))
        return insert_before(module, module.statement_of(node), widening)
    if statement := _update_statement(module, node):
        return replace_statement(module, statement, assignment(module, left, "{}.byte() + {}", left, right))
    return replace_group(module, left, "{}.byte()", left)
