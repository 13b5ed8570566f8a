"""GF230."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_reexported, library_mentions
from gradfix.analysis.syntax import Module
from gradfix.codemods.api.linear_algebra.calls import OldCall, Signature, full_names, old_uses
from gradfix.codemods.api.linear_algebra.forms import FIRST, WHOLE
from gradfix.codemods.api.linear_algebra.helpers import HELPERS, helper
from gradfix.codemods.api.linear_algebra.results import index_named_fields, keep_only_first
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.stale_imports import stale_imports

_SOLVE = Signature(("b", "a"), fields=("solution", "LU"))
_LEAST_SQUARES = Signature(("b", "a"), fields=("solution", "QR"))
_SPECTRUM = ("eigenvalues", "eigenvectors")
SIGNATURES = {
    "gesv": _SOLVE,
    "solve": _SOLVE,
    "potrf": Signature(("a",), ("upper",)),
    "potrs": Signature(("b", "a"), ("upper",)),
    "potri": Signature(("a",), ("upper",)),
    "trtrs": Signature(("b", "a"), ("upper", "transpose", "unitriangular"), ("solution", "cloned_coefficient")),
    "btrifact": Signature(("a",), ("info", "pivot")),
    "btrifact_with_info": Signature(("a",), ("pivot",)),
    "btrisolve": Signature(("b", "lu", "pivots")),
    "btriunpack": Signature(("lu", "pivots"), ("unpack_data", "unpack_pivots")),
    "eig": Signature(("a",), ("eigenvectors",), _SPECTRUM),
    "symeig": Signature(("a",), ("eigenvectors", "upper"), _SPECTRUM),
    "gels": _LEAST_SQUARES,
    "lstsq": _LEAST_SQUARES,
    "matrix_rank": Signature(("a",), ("tol", "symmetric")),
}
_SOLVE_ADVICE = "`torch.linalg.solve` takes the matrix first and returns only the solution"
_LEAST_SQUARES_ADVICE = "`torch.linalg.lstsq` takes the matrix first and does not pad the solution"
_ADVICE = {
    "gesv": _SOLVE_ADVICE,
    "solve": _SOLVE_ADVICE,
    "potrf": "`torch.linalg.cholesky` gives the lower factor by default",
    "potrs": "`torch.cholesky_solve` expects the lower factor by default",
    "potri": "`torch.cholesky_inverse` expects the lower factor by default",
    "trtrs": "`torch.linalg.solve_triangular` takes the matrix first and returns only the solution",
    "btrifact": "use `torch.linalg.lu_factor`, or `lu_factor_ex`, which returns `info`",
    "btrifact_with_info": "use `torch.linalg.lu_factor_ex`",
    "btrisolve": "`torch.linalg.lu_solve` takes the right-hand side last, and no vectors",
    "btriunpack": "use `torch.lu_unpack`",
    "eig": "`torch.linalg.eig` returns complex tensors",
    "symeig": "`torch.linalg.eigh` reads the lower triangle by default",
    "gels": _LEAST_SQUARES_ADVICE,
    "lstsq": _LEAST_SQUARES_ADVICE,
    "matrix_rank": "use `torch.linalg.matrix_rank`",
}
_FULL_NAMES = full_names(SIGNATURES)
_WORDS = ("gesv", "solve", "potr", "trtrs", "btri", ".eig", " eig", "symeig", "gels", "lstsq", "matrix_rank")


@rule("GF230", "removed-linear-algebra", triggers=_WORDS, turn=Turn.AFTER_FIXES)
def removed_linear_algebra(module: Module) -> Iterator[Diagnostic]:
    """A linear algebra function or method that was removed.

    | removed | replacement | what differs |
    | --- | --- | --- |
    | `gesv`, `solve` | `linalg.solve` | argument order; no LU factors; batches of vectors |
    | `potrf`, `potrs`, `potri` | `linalg.cholesky`, `cholesky_solve`, `cholesky_inverse` | the default triangle |
    | `trtrs` | `linalg.solve_triangular` | argument order; no `transpose`; no pair |
    | `btrifact`, `btrisolve`, `btriunpack` | `linalg.lu_factor`, `linalg.lu_solve`, `lu_unpack` | order; no vectors |
    | `eig` | `linalg.eig` | complex results |
    | `symeig` | `linalg.eigh` | the default triangle |
    | `gels`, `lstsq` | `linalg.lstsq` | argument order; no residual rows |
    | `matrix_rank` | `linalg.matrix_rank` | keyword names |

    The fix is one expression where that is sure to give the same result. Otherwise the file gets a short function
    with the old arguments and results: when both results are used, when a right-hand side may be a vector, or when
    `potrf` or `symeig` may pass a gradient to a matrix that is not symmetric by construction. PyTorch 1.0 gave that
    gradient to one triangle, and the successors share it between both.

    A call with `out=` or `info=` is reported. Methods whose names other libraries share, such as `solve`, are
    rewritten only on a value that is seen to be a tensor. In code that shows no age, that fix is unsafe unless PyTorch
    made the value, or the result is taken apart as a pair.

    Before:

    ```python
    import torch

    lower = torch.potrf(x.t().mm(x), False)
    inverse = torch.potri(factor)
    largest = torch.symeig(covariance)[0][-1]
    ```

    After:

    ```python
    import torch

    lower = torch.linalg.cholesky(x.t().mm(x))
    inverse = torch.cholesky_inverse(factor, upper=True)
    largest = torch.linalg.eigvalsh(covariance, UPLO="U")[-1]
    ```
    """
    for node, name, old in old_uses(module, SIGNATURES):
        if old:
            edits = _rewritten(old)
        else:
            edits = replace(module, node, "{}", helper(module, name, node)) if name in HELPERS else []
        fix = Fix.safe(edits) if edits else MANUAL
        yield Diagnostic(node, _message(name), old.graded(fix) if old else fix)
    for alias, name, edits in stale_imports(module, _FULL_NAMES):
        yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))
    for mention, name in library_mentions(module, _FULL_NAMES):
        if isinstance(mention, ast.alias) and is_reexported(module, mention):
            yield Diagnostic(mention, _message(name.rpartition(".")[2]))


def _message(name: str) -> str:
    return f"`torch.{name}` was removed; {_ADVICE[name]}."


def _rewritten(old: OldCall) -> list[Edit]:
    module, call, given = old.module, old.call, old.bind()
    if old.name == "btriunpack":
        return replace(module, call, "{}", old.new("lu_unpack", *old.written))
    if given is None:
        can_pass_on = old.name in HELPERS and all(flag.arg in (None, *old.signature.options) for flag in call.keywords)
        return _through_helper(old, old.written, {}) if can_pass_on else []
    first = FIRST[old.name](old, given) if old.name in FIRST else None
    if first and (edits := keep_only_first(old, first)):
        return edits
    if whole := WHOLE[old.name](old, given) if old.name in WHOLE else None:
        return replace(module, call, "{}", whole)
    options = {name: given[name] for name in old.signature.options if name in given}
    tensors: list[ast.expr | ast.keyword] = [given[name] for name in old.signature.tensors]
    return _through_helper(old, tensors, options) if old.name in HELPERS else []


def _through_helper(old: OldCall, arguments: list[ast.expr | ast.keyword], options: dict[str, ast.expr]) -> list[Edit]:
    new = old.new(helper(old.module, old.name, old.call), *arguments, **options)
    return replace(old.module, old.call, "{}", new) + index_named_fields(old)
