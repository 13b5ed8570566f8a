"""GF231."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_catalogued
from gradfix.analysis.syntax import Module
from gradfix.codemods.api.linear_algebra.calls import OldCall, Signature, flag, full_names, old_uses
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Code, expression, rename, replace, string
from gradfix.rewrite.renames import rename_use
from gradfix.rewrite.stale_imports import stale_imports

SIGNATURES = {
    "qr": Signature(("a",), ("some", "out")),
    "cholesky": Signature(("a",), ("upper", "out")),
    "ger": Signature(("a", "b"), ("out",)),
    "chain_matmul": Signature(("a",)),
}
_SUCCESSORS = {"qr": "linalg.qr", "cholesky": "linalg.cholesky", "ger": "outer", "chain_matmul": "linalg.multi_dot"}


@rule(
    "GF231",
    "deprecated-linear-algebra",
    triggers=("qr", "cholesky", ".ger", " ger", "chain_matmul"),
    turn=Turn.AFTER_FIXES,
)
def deprecated_linear_algebra(module: Module) -> Iterator[Diagnostic]:
    """`torch.qr` and `torch.cholesky` raise since PyTorch 2.14, and `torch.ger` and `chain_matmul` are deprecated.

    The methods are rewritten too, on a value that is seen to be a tensor. `multi_dot` needs at least two matrices, so
    the fix for `chain_matmul(*matrices)` is unsafe.

    Before:

    ```python
    import torch

    q, r = torch.qr(a, some=False)
    upper = torch.cholesky(a, True)
    product = torch.chain_matmul(a, torch.ger(u, v), b)
    ```

    After:

    ```python
    import torch

    q, r = torch.linalg.qr(a, mode="complete")
    upper = torch.linalg.cholesky(a, upper=True)
    product = torch.linalg.multi_dot([a, torch.outer(u, v), b])
    ```
    """
    for node, name, old in old_uses(module, SIGNATURES):
        if is_catalogued(module, node):
            continue
        message = f"`torch.{name}` {_fate(name)}; use `torch.{_SUCCESSORS[name]}`."
        fix = _fix(module, node, name, old)
        yield Diagnostic(node, message, old.graded(fix) if old else fix)
    for alias, name, edits in stale_imports(module, full_names(SIGNATURES)):
        yield Diagnostic(alias, f"`{name}` {_fate(name)}; drop its import.", Fix.safe(edits))


def _fate(name: str) -> str:
    return "raises since PyTorch 2.14" if name.endswith(("qr", "cholesky")) else "is deprecated"


def _fix(module: Module, node: ast.expr, name: str, old: OldCall | None) -> Fix:
    if name == "ger":
        is_method = old and isinstance(node, ast.Attribute) and node.value in old.written
        if is_method and isinstance(node, ast.Attribute):
            return Fix.safe(rename(module, node, "outer"))
        # Passed as a value, the function may be wanted for itself and not for what it computes.
        return (Fix.safe if module.call_of(node) else Fix.unsafe)(rename_use(module, node, "torch.outer"))
    if old and name == "chain_matmul":
        return _multi_dot(old)
    if not old or not (given := old.bind()):
        return MANUAL
    options = {"mode": _mode(old, given.get("some"))} if name == "qr" else {"upper": given.get("upper")}
    new = old.new(_SUCCESSORS[name], given["a"], **options, out=given.get("out"))
    return Fix.safe(replace(module, old.call, "{}", new))


def _mode(old: OldCall, some: ast.expr | None) -> Code | str | None:
    reduced, complete = (string(old.module, name, old.call) for name in ("reduced", "complete"))
    if some and flag(some, True) is None:
        return expression(old.module, "{} if {} else {}", reduced, some, complete)
    return None if flag(some, True) else complete


def _multi_dot(old: OldCall) -> Fix:
    module, matrices = old.module, old.call.args
    listed = expression(module, "[" + ", ".join(["{}"] * len(matrices)) + "]", *matrices)
    edits = replace(module, old.call, "{}", old.new("linalg.multi_dot", listed, *old.call.keywords))
    if sum(not isinstance(matrix, ast.Starred) for matrix in matrices) >= 2:
        return Fix.safe(edits)
    return Fix.unsafe(edits) if any(isinstance(matrix, ast.Starred) for matrix in matrices) else MANUAL
