"""GF207. Division of integer tensors, which used to truncate."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.age import (
    Age,
    age_before,
    failure_fix,
    is_guarded,
    is_old,
    is_younger_than,
    silent_fix,
    surely_reaches,
)
from gradfix.analysis.graph import goes_to, origins
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    body_of,
    has_unpacking,
    keyword,
    last_name,
    same_code,
)
from gradfix.analysis.torch_ops import (
    after_update,
    consumers,
    in_arithmetic,
    index_holder,
    operation_on,
    operations,
    words,
)
from gradfix.analysis.values import (
    Dtype,
    Kind,
    Value,
    Values,
    number,
    operand_values,
)
from gradfix.codemods.api import hints
from gradfix.codemods.api._float_factories import held_floats
from gradfix.codemods.api.integer_division.indexes import in_index_arithmetic, is_index, is_index_argument, may_be_a_key
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import Operand, expression, replace, string
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import add_arguments, named
from gradfix.rewrite.operators import replace_group
from gradfix.rewrite.statements import replace_statement

# `/` truncated up to 1.5 and raised an error in 1.6; `//` truncated up to 1.12.
_TRUE_DIVISION = (1, 6)
_FLOOR_DIVISION = (1, 13)
# Before this release, a full reduction or a single element of a tensor was a Python number.
_SCALAR_TENSORS = (0, 4)
_WHOLE = (Dtype.BYTE, Dtype.INTEGER)
_PRINTERS = words("print info debug warning set_description set_postfix")
_IN_TEXT = ast.JoinedStr | ast.FormattedValue | ast.Tuple | ast.keyword


class _Division(NamedTuple):
    node: ast.BinOp | ast.AugAssign | ast.Call
    dividend: ast.expr
    divisor: ast.expr

    @property
    def is_in_place(self) -> bool:
        return isinstance(self.node, ast.AugAssign) or last_name(getattr(self.node, "func", self.node)) == "div_"

    @property
    def floors(self) -> bool:
        return isinstance(getattr(self.node, "op", None), ast.FloorDiv)


@rule("GF207", "integer-division", triggers=("/", "div"), turn=Turn.LATE)
def integer_division(module: Module) -> Iterator[Diagnostic]:
    """`/` on an integer tensor, which truncated and now gives floats.

    The fix keeps the old rounding, towards zero. `//` rounds down, which differs for negative values.

    Before:

    ```python
    import torch

    def best_row(heat):
        peak = torch.argmax(heat)
        return heat[peak / heat.size(1)]
    ```

    After:

    ```python
    import torch

    def best_row(heat):
        peak = torch.argmax(heat)
        return heat[torch.div(peak, heat.size(1), rounding_mode="trunc")]
    ```

    A quotient that is used as an index is fixed in code of any age, and so is `/=`, which raises an error today. Any
    other is fixed if `--from-torch` or a pin names a release before 1.6, and reported if only old idioms suggest one;
    the same goes for `//` on a difference. A quotient that is only printed, such as a percentage, is reported and not
    changed. One that is cast back to an integer is left alone, and so is one of an `arange` before 0.4, which held
    floats; for 0.4 itself, where that changed, the fix is unsafe. If the dividend is not seen to hold integers, an
    index in another function must be the quotient's only use.
    """
    for division in _divisions(module):
        if not _is_worth_asking(module, division):
            continue
        dividend = operand_values(module, division.dividend)
        if _may_be_whole(module, division, dividend) and (found := _diagnose(module, division, dividend)):
            yield from () if is_guarded(module, division.node) else [found]


def _divisions(module: Module) -> Iterator[_Division]:
    for node in module.nodes(ast.BinOp):
        if isinstance(node.op, ast.Div) or (isinstance(node.op, ast.FloorDiv) and _may_be_negative(module, node.left)):
            yield _Division(node, node.left, node.right)
    for update in module.nodes(ast.AugAssign):
        if isinstance(update.op, ast.Div):
            yield _Division(update, update.target, update.value)
    for operation in operations(module, "div", "div_"):
        divisor = operation.argument(0, "other")
        if divisor and not keyword(operation.call, "rounding_mode") and not has_unpacking(operation.call):
            yield _Division(operation.call, operation.operand, divisor)


def _is_worth_asking(module: Module, division: _Division) -> bool:
    if any(hints.may_be(hints.WHOLE_TENSOR, module, side) for side in (division.dividend, division.divisor)):
        return True
    node: ast.AST = division.node
    while longer := in_index_arithmetic(module, node):
        node = longer
    if isinstance(module.statement_of(node), ast.Return) and isinstance(division.dividend, ast.Name):
        return True
    names = [target.id for target in assignment_targets(module, node) if isinstance(target, ast.Name)]
    return any(
        index_holder(module, mention) or is_index_argument(module, mention) for mention in (node, *module.names(*names))
    )


def _may_be_negative(module: Module, node: ast.expr) -> bool:
    sources = [source.node for source in origins(Site(module, node))]
    return any(isinstance(getattr(source, "op", None), ast.Sub | ast.USub) for source in sources)


def _may_be_whole(module: Module, division: _Division, dividend: Values) -> bool:
    """Whether a tensor is divided, or divides an integer, and no operand is seen to be a tensor of floats."""
    if dividend.certainly(Kind.NUMBER):
        return dividend.dtype is Dtype.INTEGER and _is_whole(operand_values(module, division.divisor))
    tensors = dividend.only(Kind.TENSOR)
    if (
        not tensors.each
        or dividend.seen_as(Kind.ARRAY)
        or any(value.dtype not in (None, *_WHOLE) for value in tensors.each)
    ):
        return False
    return all(
        value.dtype in (None, *_WHOLE) for value in operand_values(module, division.divisor).only(Kind.TENSOR).each
    )


def _is_whole(values: Values) -> bool:
    return values.seen_as(Kind.TENSOR) and all(
        value.dtype in _WHOLE and value.kind is not Kind.ARRAY for value in values.each
    )


def _diagnose(module: Module, division: _Division, dividend: Values) -> Diagnostic | None:
    node, place = division.node, Site(module, division.node)
    starts = after_update(module, node) if isinstance(node, ast.AugAssign) else [place]
    is_whole = _is_whole(dividend) or dividend.certainly(Kind.NUMBER)
    uses = [use for start in starts for use in consumers(start, in_index_arithmetic)]
    message = f"`{module.brief(node)}` truncated on integer tensors before PyTorch 1.6, and gives floats today."
    if division.floors:
        message = f"`{module.brief(node)}` rounded negative integers towards zero before PyTorch 1.13."
    elif indexes := [use for use in uses if is_index(*use, is_whole)]:
        fix = _fix_for_index(module, division, indexes, uses, is_whole)
        return Diagnostic(node, message, fix) if fix else None
    elif is_whole and _gives_remainder(module, division):
        return Diagnostic(node, message, silent_fix(module, _TRUE_DIVISION, _truncating(module, division)))
    if not is_whole:
        return None
    # A count such as `correct.sum()` was a Python number once, and its quotient is meant as a ratio.
    is_count = all(
        value.rank == 0 or value.kind is Kind.NUMBER for value in (*dividend.each, *_tensors(module, division))
    )
    age = age_before(module, _FLOOR_DIVISION if division.floors else _TRUE_DIVISION)
    was_float = any(held_floats(Site(module, side), age) for side in (division.dividend, division.divisor))
    # `number /= tensor` makes a new tensor.
    if division.is_in_place and not dividend.certainly(Kind.NUMBER):
        if was_float:
            return Diagnostic(node, f"`{module.brief(node)}` is an error today; ask `arange` for floats, as it gave.")
        message = f"`{module.brief(node)}` divides an integer tensor in place, which truncated and is an error today."
        edits = _truncating(module, division)
        if is_count or dividend.seen_as(Kind.NUMBER) or is_younger_than(module, _TRUE_DIVISION):
            return Diagnostic(node, message, Fix.unsafe(edits))
        return Diagnostic(node, message, failure_fix(place, edits, elements=[division.dividend]))
    if not age or (was_float and age.is_stated) or (is_count and age.release < _SCALAR_TENSORS):
        return None
    if not division.floors and _is_cast_back(module, node):
        return None
    if _is_only_printed(place):
        return Diagnostic(node, f"{message} It is only printed, so the new value may be the better one.", note=age.note)
    if operand_values(module, division.divisor).dtype is Dtype.FLOAT:
        advice = "A float divisor was cast to an integer too: check whether the code relies on that."
        return Diagnostic(node, f"{message} {advice}", note=age.note)
    if age.release == _SCALAR_TENSORS and held_floats(Site(module, division.dividend), Age((0, 3))):
        doubt = "`arange` gave floats in 0.4.0 and integers in 0.4.1, so check which was meant."
        return Diagnostic(node, f"{message} {doubt}", Fix.unsafe(_truncating(module, division)), age.note)
    return Diagnostic(node, age.explain(message), age.fix(_truncating(module, division)), age.note)


def _fix_for_index(
    module: Module, division: _Division, indexes: list[Site], uses: list[Site], is_whole: bool
) -> Fix | None:
    """None if too little says that the quotient becomes one of the `indexes` among its `uses`."""
    place, is_only_index = Site(module, division.node), len(indexes) == len(uses)
    sure = [use for use in indexes if is_only_index or surely_reaches(place, use)]
    # A walk through other functions mixes up their callers, so one index among many uses proves little there.
    is_near = is_only_index or any(body_of(*use) is body_of(*place) for use in indexes)
    if not ((sure and is_near) or is_whole or is_old(module)):
        return None
    fails = (is_near or is_whole) and (is_old(module) or not all(may_be_a_key(*use) for use in sure))
    edits = _truncating(module, division)
    return failure_fix(indexes[0], edits) if fails else Fix.unsafe(edits)


def _is_only_printed(quotient: Site) -> bool:
    trail = goes_to(quotient, _in_report)
    return trail.proves(lambda end: _is_shown(end.module, end.node))


def _in_report(module: Module, node: ast.AST) -> ast.AST | None:
    parent, operation = module.parent(node), operation_on(module, node)
    if operation and operation.name in ("item", "float", "cpu", "numpy"):
        return operation.call
    is_converted = isinstance(parent, ast.Call) and last_name(parent.func) in ("float", "round")
    return parent if is_converted else in_arithmetic(module, node, ast.Mult, ast.Div)


def _is_shown(module: Module, node: ast.AST) -> bool:
    """Whether the node is given to `print` or a logger, as it is or in a text that is made on the spot."""
    for parent in module.ancestors(node):
        name = last_name(parent.func) if isinstance(parent, ast.Call) else None
        is_text = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod | ast.Add)
        if name in _PRINTERS:
            return True
        if not (is_text or name in ("format", "str") or isinstance(parent, _IN_TEXT)):
            break
    return False


def _tensors(module: Module, division: _Division) -> frozenset[Value]:
    return operand_values(module, division.divisor).only(Kind.TENSOR).each


def _gives_remainder(module: Module, division: _Division) -> bool:
    """`a - a / n * n`, which is always 0 with true division."""
    for where, use in consumers(Site(module, division.node), lambda *_: None):
        product = in_arithmetic(where, use, ast.Mult)
        difference = product and in_arithmetic(where, product, ast.Sub)
        if isinstance(difference, ast.BinOp) and isinstance(product, ast.BinOp):
            by_divisor = any(same_code(side, division.divisor) for side in (product.left, product.right))
            if by_divisor and same_code(difference.left, division.dividend):
                return True
    return False


def _is_cast_back(module: Module, node: ast.AST) -> bool:
    def is_cast(where: Module, use: ast.AST) -> bool:
        parent = where.parent(use)
        is_converted = isinstance(parent, ast.Call) and last_name(parent.func) == "int"
        return is_converted or where.attribute_of(use) in ("long", "int", "trunc")

    uses = consumers(Site(module, node), lambda *_: None)
    return bool(uses) and all(is_cast(*use) for use in uses)


def _as_integer(module: Module, divisor: ast.expr) -> Operand:
    literal = number(divisor)
    return expression(module, "int({})", divisor) if literal is None else str(int(literal))


def _truncating(module: Module, division: _Division) -> list[Edit]:
    node = division.node
    mode = string(module, "trunc", node)
    # A Python float was cast to the tensor's type.
    given = operand_values(module, division.divisor)
    is_float = given.certainly(Kind.NUMBER) and given.dtype is Dtype.FLOAT
    divisor: Operand = _as_integer(module, division.divisor) if is_float else division.divisor
    if isinstance(node, ast.Call):
        cast = replace(module, division.divisor, "{}", divisor) if is_float else []
        return [*add_arguments(module, node, named(module, "rounding_mode", mode)), *cast]
    if isinstance(node, ast.AugAssign):
        return replace_statement(
            module, node, expression(module, f"{{}}.div_({{}}, rounding_mode={mode})", node.target, divisor)
        )
    template = f"{{}}({{}}, {{}}, rounding_mode={mode})"
    return replace_group(module, node, template, spell(module, "torch.div", node), division.dividend, divisor)
