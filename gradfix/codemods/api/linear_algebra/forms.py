"""Plain expressions for the removed functions. Each gives None where only a helper keeps the old behaviour."""

import ast
from collections.abc import Callable

from gradfix.analysis.syntax import is_none
from gradfix.codemods.api._tensor_calls import can_reorder
from gradfix.codemods.api.linear_algebra.calls import OldCall, flag
from gradfix.codemods.api.linear_algebra.symmetry import either_triangle_will_do
from gradfix.rewrite.code import Code, expression, string

Given = dict[str, ast.expr]
Form = Callable[[OldCall, Given], Code | None]


def _solution(old: OldCall, given: Given) -> Code | None:
    # `linalg.solve` takes a right-hand side of one dimension less for vectors, which `gesv` never did.
    b, a = given["b"], given["a"]
    rank_b, rank_a = old.rank(b), old.rank(a)
    is_matrix = rank_b is not None and rank_a is not None and rank_b >= max(rank_a, 2)
    return old.new("linalg.solve", a, b) if is_matrix and can_reorder(old.module, a, b) else None


def _triangular_solution(old: OldCall, given: Given) -> Code | None:
    b, a = given["b"], given["a"]
    upper, transpose = flag(given.get("upper"), True), flag(given.get("transpose"), False)
    if upper is None or transpose is None or (old.rank(b) or 0) < 2 or not can_reorder(old.module, a, b):
        return None
    matrix = expression(old.module, "{}.mT" if transpose else "{}", a)
    unit = given.get("unitriangular")
    return old.new("linalg.solve_triangular", matrix, b, upper=str(upper != transpose), unitriangular=unit)


def _eigenvalues(old: OldCall, given: Given) -> Code:
    return old.new("view_as_real", old.new("linalg.eigvals", given["a"]))


def _symmetric_eigenvalues(old: OldCall, given: Given) -> Code | None:
    # Without the eigenvectors there was no gradient to keep.
    has_no_gradient = flag(given.get("eigenvectors"), False) is False
    is_plain = has_no_gradient or either_triangle_will_do(old.module, given["a"])
    return old.new("linalg.eigvalsh", given["a"], UPLO=_triangle(old, given)) if is_plain else None


def _symeig(old: OldCall, given: Given) -> Code | None:
    is_plain = flag(given.get("eigenvectors"), False) and either_triangle_will_do(old.module, given["a"])
    return old.new("linalg.eigh", given["a"], UPLO=_triangle(old, given)) if is_plain else None


def _triangle(old: OldCall, given: Given) -> Code | str | None:
    upper, lower = (string(old.module, name, old.call) for name in "UL")
    is_upper = flag(given.get("upper"), True)
    if is_upper is None:
        return expression(old.module, "{} if {} else {}", upper, given["upper"], lower)
    return upper if is_upper else None


def _upper(given: Given) -> ast.expr | str | None:
    """The old default was the upper factor, and the new one is the lower."""
    return None if flag(given.get("upper"), True) is False else given.get("upper", "True")


def _potrf(old: OldCall, given: Given) -> Code | None:
    is_plain = either_triangle_will_do(old.module, given["a"])
    return old.new("linalg.cholesky", given["a"], upper=_upper(given)) if is_plain else None


def _potrs(old: OldCall, given: Given) -> Code | None:
    is_matrix = (old.rank(given["b"]) or 0) >= 2
    return old.new("cholesky_solve", given["b"], given["a"], upper=_upper(given)) if is_matrix else None


def _potri(old: OldCall, given: Given) -> Code:
    return old.new("cholesky_inverse", given["a"], upper=_upper(given))


def _btrifact(old: OldCall, given: Given) -> Code | None:
    # The second parameter was `info`, a tensor to fill, until `pivot` took its place.
    info, pivot = given.get("info"), given.get("pivot")
    if isinstance(info, ast.Constant) and isinstance(info.value, bool):
        info, pivot = None, info
    return old.new("linalg.lu_factor", given["a"], pivot=pivot) if not info or is_none(info) else None


def _btrifact_with_info(old: OldCall, given: Given) -> Code:
    return old.new("linalg.lu_factor_ex", given["a"], pivot=given.get("pivot"))


def _matrix_rank(old: OldCall, given: Given) -> Code:
    tolerance = given.get("tol")
    # `atol` switches the relative tolerance off, unless it is zero.
    is_zero = isinstance(tolerance, ast.Constant) and tolerance.value == 0
    relative = "0" if is_zero else None
    return old.new("linalg.matrix_rank", given["a"], atol=tolerance, rtol=relative, hermitian=given.get("symmetric"))


# What gives the whole old result, and what gives only the first of a pair.
WHOLE: dict[str, Form] = {
    "potrf": _potrf,
    "potrs": _potrs,
    "potri": _potri,
    "btrifact": _btrifact,
    "btrifact_with_info": _btrifact_with_info,
    "symeig": _symeig,
    "matrix_rank": _matrix_rank,
}
FIRST: dict[str, Form] = {
    "gesv": _solution,
    "solve": _solution,
    "trtrs": _triangular_solution,
    "eig": _eigenvalues,
    "symeig": _symmetric_eigenvalues,
}
