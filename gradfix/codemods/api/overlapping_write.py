"""GF292."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import Module, assigned_value, last_name, reaching, same_code
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import call_method


@rule("GF292", "overlapping-write", triggers=(":]", "expand", ".t()", "perm", "argsort"), turn=Turn.LATE)
def overlapping_write(module: Module) -> Iterator[Diagnostic]:
    """A tensor is written from memory that it shares, which PyTorch now refuses.

    A shift towards the start, as in a stack of frames, read each element before overwriting it, so a `clone` gives the
    same numbers. A shift towards the end, `x[order] = x`, `x += x.t()`, and arithmetic in place on the result of
    `expand` gave numbers that depended on the order of the writes. The `clone` then gives what was probably meant, and
    is unsafe.

    Before:

    ```python
    import torch

    frames = torch.zeros(4, 84, 84)
    frames[:-1] = frames[1:]
    ```

    After:

    ```python
    import torch

    frames = torch.zeros(4, 84, 84)
    frames[:-1] = frames[1:].clone()
    ```
    """
    for statement in module.nodes(ast.Assign):
        target, value = statement.targets[0], statement.value
        if isinstance(target, ast.Subscript) and _is_permuted(module, target, value):
            message = "PyTorch now refuses to scatter a tensor into itself; clone the source."
            yield Diagnostic(value, message, Fix.unsafe(call_method(module, value, "clone")))
        if not (isinstance(target, ast.Subscript) and isinstance(value, ast.Subscript)):
            continue
        is_down = _is_shift(target.slice, value.slice)
        is_shift = (is_down or _is_shift(value.slice, target.slice)) and same_code(target.value, value.value)
        if is_shift and values_of(module, value.value).certainly(Kind.TENSOR):
            fix = (Fix.safe if is_down else Fix.unsafe)(call_method(module, value, "clone"))
            yield Diagnostic(value, "PyTorch now refuses a copy between slices that overlap; clone the source.", fix)
    for update in module.nodes(ast.AugAssign):
        if shared := _shared_operand(module, update):
            message = "PyTorch now refuses arithmetic in place on elements that share memory."
            yield Diagnostic(update, message, Fix.unsafe(call_method(module, shared, "clone")))


def _is_permuted(module: Module, target: ast.Subscript, value: ast.expr) -> bool:
    """`x[order] = x`."""
    if last_name(target.value) != last_name(value) or not same_code(target.value, value):
        return False
    return all(values_of(module, part).certainly(Kind.TENSOR) for part in (value, target.slice))


def _is_shift(early: ast.expr, late: ast.expr) -> bool:
    """Whether the indices are like `:-n` and `n:` on one axis, and the same on the others."""
    if isinstance(early, ast.Tuple) and isinstance(late, ast.Tuple) and len(early.elts) == len(late.elts):
        pairs = [pair for pair in zip(early.elts, late.elts, strict=True) if not same_code(*pair)]
        return len(pairs) == 1 and _is_shift(*pairs[0])
    if not (isinstance(early, ast.Slice) and isinstance(late, ast.Slice)) or early.step or late.step or late.upper:
        return False
    starts_at_zero = not early.lower or getattr(early.lower, "value", None) == 0
    ends_early = isinstance(early.upper, ast.UnaryOp) and late.lower and same_code(early.upper.operand, late.lower)
    return starts_at_zero and bool(ends_early)


def _shared_operand(module: Module, update: ast.AugAssign) -> ast.expr | None:
    value = update.value
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute) and value.func.attr == "t":
        return value if same_code(value.func.value, update.target) else None
    if not isinstance(update.target, ast.Name) or not module.calls("expand", "expand_as"):
        return None
    sources = [assigned_value(module, binding.node) for binding in reaching(module, update.target)]
    expanded = [
        node for node in sources if isinstance(node, ast.Call) and last_name(node.func) in ("expand", "expand_as")
    ]
    return next((call for call in expanded if values_of(module, call).certainly(Kind.TENSOR)), None)
