"""GF202. Arithmetic that bytes allowed and booleans reject."""

import ast
from collections.abc import Iterator
from functools import partial

from gradfix.analysis.age import failure_fix, is_guarded, is_maintained, is_old, silent_fix
from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, default_of, last_name, positional_parameters, walk
from gradfix.analysis.torch_ops import consumers, in_arithmetic, index_holder, operations
from gradfix.analysis.values import (
    CASTS,
    TENSOR_ONLY,
    Dtype,
    Kind,
    Values,
    imports_library,
    number,
    operand_values,
    uses_torch,
    values_of,
)
from gradfix.codemods.api import hints
from gradfix.codemods.api.masks.recognition import (
    BOOLEAN_COMPARISONS,
    is_boolean,
    is_mask,
    is_mask_argument,
    may_be,
    selects,
)
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.operators import replace_group
from gradfix.rewrite.statements import assignment, replace_statement

_NEED_NUMBERS = ("argmax", "argmin", "topk", "neg", "abs", "sub", "mm", "bmm", "matmul")


@rule(
    "GF202", "mask-subtraction", triggers=("-", "^", "sub", "arg", "topk", "neg", "abs", "mm", "matmul"), turn=Turn.LATE
)
def mask_subtraction(module: Module) -> Iterator[Diagnostic]:
    """`1 - mask`, or other arithmetic that a boolean tensor rejects.

    Comparisons gave bytes before PyTorch 1.2. Today they give booleans, which cannot be subtracted, negated or passed
    to `argmax`, `topk` or `mm`. `1 - mask`, and `mask ^ 1` where it selects, become `~mask`, or `mask == 0` where the
    mask may also hold bytes. In other arithmetic the mask is turned back into bytes.

    Before:

    ```python
    import torch

    def background(overlap, error):
        positive = torch.ge(overlap, 0.5)
        return error[1 - positive]
    ```

    After:

    ```python
    import torch

    def background(overlap, error):
        positive = torch.ge(overlap, 0.5)
        return error[~positive]
    ```

    The fix is unsafe if the value is a mask on some paths only, unless the result is cast to floats. So is that
    of an index `mask ^ 1`, which runs today, unless the code is clearly old. Floats, bytes and NumPy arrays are left
    alone.
    """
    if not imports_library(module, "torch") and not uses_torch(module.project):
        return
    for node in module.nodes(ast.BinOp):
        if isinstance(node.op, ast.Sub):
            found = (
                _inversion(module, node) if number(node.left) == 1 else _as_bytes(module, node, node.left, node.right)
            )
            yield from [found] if found and not is_guarded(module, node) else ()
        elif isinstance(node.op, ast.BitXor) and number(node.right) == 1 and _is_flipped_mask(module, node):
            message = f"`{module.brief(node)}` gives integers for a boolean mask, so it no longer selects."
            edits = replace_group(module, node, "~{}", node.left)
            # As an index the integers run, and pick other elements.
            fails = any(is_mask_argument(*use) for use in consumers(Site(module, node), _combined))
            yield Diagnostic(
                node, message, Fix.safe(edits) if fails else silent_fix(module, BOOLEAN_COMPARISONS, edits)
            )
    for place, *operands in _other_arithmetic(module):
        if (found := _as_bytes(module, place, *operands)) and not is_guarded(module, place):
            yield found


def _is_flipped_mask(module: Module, node: ast.BinOp) -> bool:
    is_flipped = is_boolean(operand_values(module, node.left))
    return is_flipped and any(selects(*use) for use in consumers(Site(module, node), _combined))


def _other_arithmetic(module: Module) -> Iterator[tuple[ast.AST, *tuple[ast.AST, ...]]]:
    yield from ((node, node.operand) for node in module.nodes(ast.UnaryOp) if isinstance(node.op, ast.USub))
    yield from ((node, node.target, node.value) for node in module.nodes(ast.AugAssign) if isinstance(node.op, ast.Sub))
    for operation in operations(module, *_NEED_NUMBERS):
        other = operation.argument(0) if operation.name in ("sub", "mm", "bmm", "matmul") else None
        yield (operation.call, operation.operand, other) if other else (operation.call, operation.operand)


def _inversion(module: Module, node: ast.BinOp) -> Diagnostic | None:
    mask = node.right
    if hints.is_spoiled(hints.MASK, mask):
        return None
    is_used_as_mask = any(is_mask_argument(*use) for use in consumers(Site(module, node), _combined))
    if is_maintained(module) and not is_used_as_mask and not hints.may_be(hints.MASK, module, mask):
        return None
    values = operand_values(module, mask)
    message = f"`{module.brief(node)}` subtracts a boolean mask, which is an error."
    repair = partial(failure_fix, Site(module, node), elements=[mask])
    if is_boolean(values) or _is_tensor_comparison(module, node, values):
        if _is_added_to_mask(module, node):
            return Diagnostic(node, message, repair(replace_group(module, mask, "{}.byte()", mask)))
        return Diagnostic(node, message, repair(replace_group(module, node, "~{}", mask)))
    could_be_mask = values.certainly(Kind.TENSOR, Kind.UNKNOWN) and any(
        value.dtype in (None, Dtype.BOOL) for value in values.each
    )
    if not could_be_mask:
        return None
    if is_mask(values) or is_used_as_mask or (values.dtype is Dtype.BOOL and _compares_an_input(module, mask)):
        return Diagnostic(node, message, repair(replace(module, node, "{} == 0", mask)))
    if may_be(values, Dtype.BOOL) and module.attribute_of(node) == "float":
        return Diagnostic(node, message, repair(replace_group(module, mask, "{}.float()", mask)))
    if may_be(values, Dtype.BOOL) or _is_likely_mask(module, node, values):
        message = f"`{module.brief(node)}` is an error where `{module.brief(mask)}` is a boolean tensor."
        return Diagnostic(node, message, Fix.unsafe(replace(module, node, "{} == 0", mask)))
    return None


def _is_added_to_mask(module: Module, node: ast.BinOp) -> bool:
    """Such a sum counted, which it would not do with a boolean inverse."""
    for where, use in consumers(Site(module, node), lambda *_: None):
        total = in_arithmetic(where, use, ast.Add)
        if isinstance(total, ast.BinOp) and not any(
            selects(*read) for read in consumers(Site(where, total), _combined)
        ):
            other = total.left if total.right is use else total.right
            if any(is_boolean(operand_values(*source)) for source in _uninverted(Site(where, other))):
                return True
    return False


def _uninverted(site: Site) -> list[Site]:
    return [
        Site(module, node.right if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) else node)
        for module, node in origins(site)
    ]


def _combined(module: Module, node: ast.AST) -> ast.AST | None:
    return in_arithmetic(module, node, ast.BitAnd, ast.BitOr, ast.Mult)


def _is_tensor_comparison(module: Module, node: ast.expr, values: Values) -> bool:
    """Whether a comparison of unknown operands is shown to be a tensor by what is done with `node`."""
    if values.dtype is not Dtype.BOOL or not values.certainly(Kind.UNKNOWN):
        return False
    uses = consumers(Site(module, node), lambda *_: None)
    return any(use.module.attribute_of(use.node) in (*CASTS, *TENSOR_ONLY) or is_mask_argument(*use) for use in uses)


def _compares_an_input(module: Module, mask: ast.expr) -> bool:
    """Whether the mask is made from a required parameter of a `forward`, which is nearly always a tensor."""
    method = module.function_of(mask)
    if not method or method.name != "forward" or not imports_library(module, "torch"):
        return False
    parameters = positional_parameters(method)[1 : None if is_old(module) else 2]
    inputs = {parameter.arg for parameter in parameters if not default_of(method, parameter)}
    parts = [part for source in origins(Site(module, mask)) for part in walk(source.node)]
    return any(isinstance(part, ast.Compare) and last_name(part.left) in inputs for part in parts)


def _is_likely_mask(module: Module, node: ast.BinOp, values: Values) -> bool:
    is_named_mask = (last_name(node.right) or "").lower().endswith("mask")
    holder = index_holder(module, node)
    if not holder or not (is_named_mask or values.dtype is Dtype.BOOL):
        return False
    return values_of(module, holder.value).seen_as(Kind.TENSOR)


def _is_sometimes_no_mask(module: Module, node: ast.AST) -> bool:
    return any(hints.is_spoiled(hints.MASK, source.node) for source in origins(Site(module, node)))


def _as_bytes(module: Module, place: ast.AST, *operands: ast.AST) -> Diagnostic | None:
    candidates = [passed for passed in operands if hints.may_be(hints.MASK, module, passed)]
    candidates = [candidate for candidate in candidates if not _is_sometimes_no_mask(module, candidate)]
    masks = [candidate for candidate in candidates if is_boolean(operand_values(module, candidate))]
    if not masks:
        return None
    message = f"`{module.brief(place)}` does arithmetic on a boolean tensor, which is an error."
    if isinstance(place, ast.AugAssign) and place.target in masks:
        template = "{}.byte() - {}.byte()" if place.value in masks else "{}.byte() - {}"
        update = assignment(module, place.target, template, place.target, place.value)
        edits = replace_statement(module, place, update)
    else:
        edits = [edit for mask in masks for edit in replace_group(module, mask, "{}.byte()", mask)]
    return Diagnostic(place, message, failure_fix(Site(module, place), edits, elements=masks))
