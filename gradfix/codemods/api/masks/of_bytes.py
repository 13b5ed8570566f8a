"""GF204 and GF205. Bytes that stand for a mask."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, age_of, decides, failure_fix, is_guarded, is_maintained, silent_fix
from gradfix.analysis.graph import callees, origins
from gradfix.analysis.syntax import Module, Site, walk
from gradfix.analysis.torch_ops import (
    consumers,
    in_arithmetic,
    index_holder,
    operation_taking,
    operations,
    operations_with,
)
from gradfix.analysis.values import Dtype, Kind, imports_library, number, operand_values, values_of
from gradfix.codemods._spelling import is_in_code
from gradfix.codemods.api import hints
from gradfix.codemods.api.masks.contents import BYTE_WORDS, is_zero_or_one, makes_byte_masks
from gradfix.codemods.api.masks.recognition import (
    BOOLEAN_COMPARISONS,
    MASKED,
    is_boolean,
    is_mask,
    is_mask_argument,
    mask_of,
    may_be,
    selects,
)
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import Code, expression, replace

_WEIGHING = (operations_with(element="cast") - {"bool", "byte"}) | operations_with(element="given") | {"sum"}


@rule("GF204", "byte-mask", triggers=("masked_", "where", "[", "&=", "|=", "*="), turn=Turn.LATE)
def byte_mask(module: Module) -> Iterator[Diagnostic]:
    """A byte tensor is used as a mask.

    `masked_fill`, `masked_select` and `masked_scatter` accept only booleans today; indexing and `torch.where` warn.
    The mask is converted where it is used, so arithmetic on it elsewhere keeps working.

    Before:

    ```python
    import torch

    def ends(x):
        mask = torch.ByteTensor([1, 0, 1])
        return x.masked_select(mask)
    ```

    After:

    ```python
    import torch

    def ends(x):
        mask = torch.ByteTensor([1, 0, 1])
        return x.masked_select(mask.bool())
    ```

    In a project that builds masks from bytes and never mentions boolean tensors, a mask that cannot be traced is
    converted too. Bytes that are pixels, labels or flags, and bytes that index a NumPy array, are left alone.
    """
    for mask in _byte_masks(module) if _may_meet_bytes(module) else ():
        if not is_guarded(module, mask) and not _awaits_inversion(module, mask):
            verb = "is" if may_be(operand_values(module, mask), Dtype.BYTE) else "may be"
            message = f"`{module.brief(mask)}` {verb} a mask of bytes, where PyTorch wants booleans."
            edits = replace(module, mask, "{}", _as_booleans(module, mask))
            yield Diagnostic(mask, message, failure_fix(Site(module, mask), edits))


def _may_meet_bytes(module: Module) -> bool:
    """Bytes start at one of a few words, unless a run has seen them come from a library."""
    return _is_watched(module) or any(map(module.project.mentioning, BYTE_WORDS))


def _may_index_with_bytes(module: Module) -> bool:
    """In maintained code, as with the hints, only a maker in the file counts."""
    return is_in_code(module, *BYTE_WORDS) or not is_maintained(module) or _is_watched(module)


def _is_watched(module: Module) -> bool:
    return module.project.settings.guidance.observed is not None


def _byte_masks(module: Module) -> Iterator[ast.expr]:
    for operation in operations(module, *MASKED, "where"):
        mask = mask_of(operation)
        if mask and (_may_hold_bytes(module, mask) or (operation.name in MASKED and _is_untraced(module, mask))):
            yield from () if callees(module, operation.call) else [mask]
    if not _may_index_with_bytes(module):
        return
    for node in module.nodes(ast.Subscript):
        for index in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
            if _holds_bytes(module, index):
                indexed = values_of(module, node.value)
                yield from [index] if indexed.seen_as(Kind.TENSOR) and not indexed.seen_as(Kind.ARRAY) else ()
    for update in module.nodes(ast.AugAssign):
        if isinstance(update.op, ast.BitAnd | ast.BitOr | ast.Mult) and _holds_bytes(module, update.value):
            yield from [update.value] if is_boolean(operand_values(module, update.target)) else ()


def _may_hold_bytes(module: Module, node: ast.expr) -> bool:
    values = operand_values(module, node)
    return may_be(values, Dtype.BYTE) and values.certainly(Kind.TENSOR, Kind.UNKNOWN)


def _is_untraced(module: Module, mask: ast.expr) -> bool:
    """Whether the mask may be one of the project's byte masks, though its trail is lost."""
    values = operand_values(module, mask)
    if not values.certainly(Kind.TENSOR, Kind.UNKNOWN) or all(value.dtype for value in values.each):
        return False
    # `1 - mask` and `~mask` become booleans by rules of their own.
    parts = [part for source in origins(Site(module, mask), True) for part in walk(source.node)]
    is_inverse = any(isinstance(getattr(part, "op", None), ast.Sub | ast.Invert) for part in parts)
    return not is_inverse and makes_byte_masks(module.project)


def _holds_bytes(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.Compare) or not hints.may_be(hints.MASK, module, node):
        return False
    values = operand_values(module, node)
    return is_mask(values) and may_be(values, Dtype.BYTE)


def _as_booleans(module: Module, mask: ast.expr) -> Code:
    match mask:
        case ast.Call(ast.Attribute(inner, "byte"), [], []):
            return expression(module, "{}" if is_boolean(operand_values(module, inner)) else "{}.bool()", inner)
    return expression(module, "{}.bool()", mask)


def _awaits_inversion(module: Module, mask: ast.expr) -> bool:
    """`(~mask).bool()` would be all true, so GF205 goes first."""
    sources = [source for source in origins(Site(module, mask), True) if isinstance(source.node, ast.expr)]
    parts = [Site(where, part) for where, node in sources for part in walk(node)]
    return any(_inverts_bytes(*part) and _inversion_selects(*part) for part in parts)


@rule("GF205", "inverted-byte-mask", triggers=("~",), turn=Turn.LATE)
def inverted_byte_mask(module: Module) -> Iterator[Diagnostic]:
    """`~` on a mask of bytes, which now flips all eight bits.

    Before PyTorch 1.2, `~` turned 1 into 0 and 0 into 1. Today it gives 254 and 255, so everything is selected.

    Before:

    ```python
    import torch

    def middle(x):
        ends = torch.ByteTensor([1, 0, 1])
        return x[~ends]
    ```

    After:

    ```python
    import torch

    def middle(x):
        ends = torch.ByteTensor([1, 0, 1])
        return x[~ends.bool()]
    ```

    An inverse that goes to `masked_fill` or its kin, or that indexes with what is seen to be zeros and ones, is fixed
    in code of any age. One that selects in another way, is taken of a comparison cast to bytes, or turns zeros and
    ones into weights, is fixed if the code is clearly old, and is otherwise an unsafe fix. For one that selects, it is
    sign enough that the project has no masks but bytes. Any other becomes `1 - mask` if the code is known to be older
    than 1.2, and is reported if only old idioms suggest that.
    `flags & ~bits`, bytes that are seen to exceed 1, and an inverse that is divided by 255, are left alone.
    """
    for node in module.nodes(ast.UnaryOp) if _may_meet_bytes(module) else ():
        if _is_untraced_index(module, node) and not is_guarded(module, node):
            message = f"`{module.brief(node)}` selects everything if `{module.brief(node.operand)}` is a mask of bytes."
            edits = replace(module, node, "{} == 0", node.operand)
            is_open = _may_be_a_position(module, node.operand)
            yield Diagnostic(
                node, message, Fix.unsafe(edits) if is_open else silent_fix(module, BOOLEAN_COMPARISONS, edits)
            )
        if not _inverts_bytes(module, node) or is_guarded(module, node) or _is_picture(module, node):
            continue
        place, mask = Site(module, node), node.operand
        uses = consumers(place, _combined)
        message = f"`{module.brief(node)}` gives 254 and 255 for a mask of bytes, and gave 0 and 1 before PyTorch 1.2."
        if _inversion_selects(module, node):
            edits = replace(module, node, "~{}", _as_booleans(module, mask))
            fix = failure_fix(place, edits) if _is_refused(module, node) else _selection_fix(module, edits)
            is_sure = decides(place, [use for use in uses if selects(*use)], uses)
            yield Diagnostic(node, message, fix if is_sure else Fix.unsafe(edits))
        elif not uses or not all(_clears_bits(*use) for use in uses):
            is_certain = operand_values(module, mask).dtype is Dtype.BYTE
            edits = replace(module, node, "1 - {}" if is_certain else "{} == 0", mask)
            if _is_cast_comparison(module, mask) or (_is_weight(module, node) and is_zero_or_one(module, mask)):
                yield Diagnostic(node, message, silent_fix(module, BOOLEAN_COMPARISONS, edits))
            elif age := age_before(module, BOOLEAN_COMPARISONS):
                yield Diagnostic(node, age.explain(message), age.fix(edits), age.note)


def _selection_fix(module: Module, edits: list[Edit]) -> Fix:
    """Masks of bytes, in a project that knows no booleans, are a sign of age themselves."""
    if not age_of(module) and makes_byte_masks(module.project):
        return Fix.safe(edits)
    return silent_fix(module, BOOLEAN_COMPARISONS, edits)


def _is_refused(module: Module, inverse: ast.UnaryOp) -> bool:
    """Whether the inverse goes where bytes raise an error, or is an index that selects everything."""
    uses = consumers(Site(module, inverse), _combined)
    is_index = any(index_holder(*use) for use in uses) and all(selects(*use) for use in uses)
    return any(map(_takes_no_bytes, uses)) or (is_index and bool(is_zero_or_one(module, inverse.operand)))


def _takes_no_bytes(use: Site) -> bool:
    taker = operation_taking(*use)
    return is_mask_argument(*use) and taker is not None and taker.name in MASKED


def _is_untraced_index(module: Module, node: ast.UnaryOp) -> bool:
    """`x[~mask]` with a mask from elsewhere. `mask == 0` is right for bytes and booleans, also in NumPy."""
    holder = index_holder(module, node) if isinstance(node.op, ast.Invert) else None
    if not holder or not imports_library(module, "torch") or _inverts_bytes(module, node):
        return False
    is_given = not any(isinstance(source.node, ast.Call | ast.BinOp) for source in origins(Site(module, node.operand)))
    is_indexable = values_of(module, holder.value).certainly(Kind.TENSOR, Kind.UNKNOWN)
    return is_given and is_indexable and _is_untraced(module, node.operand)


def _may_be_a_position(module: Module, index: ast.expr) -> bool:
    """`items[~i]` counts from the end. A named field of a batch is no such counter."""
    fields = [source.node.slice for source in origins(Site(module, index)) if isinstance(source.node, ast.Subscript)]
    if any(isinstance(field, ast.Constant) and isinstance(field.value, str) for field in fields):
        return False
    return not values_of(module, index).seen_as(Kind.TENSOR)


def _inverts_bytes(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.UnaryOp) or not isinstance(node.op, ast.Invert):
        return False
    if _may_hold_bytes(module, node.operand):
        return is_zero_or_one(module, node.operand) is not False
    return _is_untraced(module, node.operand) and any(
        is_mask_argument(*use) for use in consumers(Site(module, node), _combined)
    )


def _is_picture(module: Module, inverse: ast.UnaryOp) -> bool:
    """Whether the inverse is brought from the range of pixels to that of fractions."""

    def cast(where: Module, node: ast.AST) -> ast.AST | None:
        return where.call_of(where.parent(node)) if where.attribute_of(node) in _WEIGHING else None

    quotients = [in_arithmetic(*use, ast.Div) for use in consumers(Site(module, inverse), cast)]
    return any(number(getattr(quotient, "right", None)) in (255, 256, 127.5) for quotient in quotients)


def _is_weight(module: Module, node: ast.AST) -> bool:
    uses = consumers(Site(module, node), lambda *_: None)
    return any(use.module.attribute_of(use.node) in _WEIGHING or in_arithmetic(*use, ast.Mult) for use in uses)


def _inversion_selects(module: Module, node: ast.AST) -> bool:
    return any(selects(*use) for use in consumers(Site(module, node), _combined))


def _combined(module: Module, node: ast.AST) -> ast.AST | None:
    return None if _clears_bits(module, node) else in_arithmetic(module, node, ast.BitAnd, ast.BitOr, ast.Mult)


def _clears_bits(module: Module, node: ast.AST) -> bool:
    """`a & ~b` is right today for flags and for masks alike, unless `a` is inverted too."""
    parent = module.parent(node)
    if not isinstance(parent, ast.BinOp | ast.AugAssign) or not isinstance(parent.op, ast.BitAnd):
        return False
    return isinstance(parent, ast.AugAssign) or not all(
        _inverts_bytes(module, side) for side in (parent.left, parent.right)
    )


def _is_cast_comparison(module: Module, mask: ast.expr) -> bool:
    def is_cast(where: Module, node: ast.AST) -> bool:
        cast = node.func if isinstance(node, ast.Call) else None
        return (
            isinstance(cast, ast.Attribute)
            and cast.attr in ("byte", "type", "to")
            and (operand_values(where, cast.value).dtype is Dtype.BOOL)
        )

    return all(is_cast(*source) for source in origins(Site(module, mask), True))
