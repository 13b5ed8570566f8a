"""Functions for the user's file, which take the old arguments and return the old results."""

import ast
from dataclasses import replace

from gradfix.analysis.syntax import Module
from gradfix.rewrite.code import Code, string, text_of
from gradfix.rewrite.imports import add_helper, spell

_GESV = '''
def {name}(b, a):
    """The solution of a @ x = b, and the LU factors of a."""
    lu, pivots = {torch}.linalg.lu_factor(a)
    return {torch}.linalg.lu_solve(lu, pivots, b[:, None] if b.dim() == 1 else b), lu
'''
_POTRF = '''
def {name}(a, upper=True):
    """The Cholesky factor. Only the triangle that is read gets a gradient."""
    a = a.triu() + a.triu(1).mT if upper else a.tril() + a.tril(-1).mT
    return {torch}.linalg.cholesky(a, upper=upper)
'''
_POTRS = '''
def {name}(b, factor, upper=True):
    """The solution of a @ x = b, given the Cholesky factor of a."""
    return {torch}.cholesky_solve(b[:, None] if b.dim() == 1 else b, factor, upper=upper)
'''
_TRTRS = '''
def {name}(b, a, upper=True, transpose=False, unitriangular=False):
    """The solution of a triangular system, and a copy of a."""
    b = b[:, None] if b.dim() == 1 else b
    matrix, upper = (a.mT, not upper) if transpose else (a, upper)
    return {torch}.linalg.solve_triangular(matrix, b, upper=upper, unitriangular=unitriangular), a.clone()
'''
_BTRISOLVE = '''
def {name}(b, lu, pivots):
    """The solutions of a batch of factored systems. b may be a batch of vectors."""
    if b.dim() < lu.dim():
        return {torch}.linalg.lu_solve(lu, pivots, b.unsqueeze(-1)).squeeze(-1)
    return {torch}.linalg.lu_solve(lu, pivots, b).contiguous()
'''
_EIG = '''
def {name}(a, eigenvectors=False):
    """Eigenvalues as (real, imaginary) rows. A conjugate pair of vectors is its real and its imaginary part."""
    values, vectors = {torch}.linalg.eig(a)
    vectors = {torch}.where(values.imag < 0, -vectors.imag, vectors.real)
    return {torch}.view_as_real(values), vectors if eigenvectors else a.new_empty(0)
'''
_SYMEIG = '''
def {name}(a, eigenvectors=False, upper=True):
    """Eigenvalues and eigenvectors. Only the triangle that is read gets a gradient."""
    a = a.triu() + a.triu(1).mT if upper else a.tril() + a.tril(-1).mT
    values, vectors = {torch}.linalg.eigh(a, UPLO={U} if upper else {L})
    return values, vectors if eigenvectors else {torch}.zeros_like(vectors)
'''
_GELS = '''
def {name}(b, a):
    """The least-squares solution above rows whose squares sum to the residual, and the packed QR factors of a."""
    b = b[:, None] if b.dim() == 1 else b
    solution = {torch}.linalg.lstsq(a, b, driver={gels}).solution
    if a.size(0) < a.size(1):
        return solution, {torch}.geqrf(a.detach().mT)[0].mT
    qr, tau = {torch}.geqrf(a.detach())
    return {torch}.cat([solution, {torch}.ormqr(qr, tau, b.detach(), transpose=True)[a.size(1) :]]), qr
'''
HELPERS = {
    "gesv": _GESV, "solve": _GESV, "potrf": _POTRF, "potrs": _POTRS, "trtrs": _TRTRS, "btrisolve": _BTRISOLVE,
    "eig": _EIG, "symeig": _SYMEIG, "gels": _GELS, "lstsq": _GELS,
}  # fmt: skip


def helper(module: Module, name: str, needed_at: ast.AST) -> Code:
    """The name of the function that stands in for `torch.name`, with the edits that define it."""
    top_level = next(statement for statement in module.tree.body if module.contains(statement, needed_at))
    torch = spell(module, "torch", top_level)
    strings = {word: string(module, word) for word in ("U", "L", "gels")}
    definition = HELPERS[name].format(name="{name}", torch=text_of(module, torch.parts), **strings)
    function = add_helper(module, f"_{name}", definition, needed_at)
    return replace(function, needs=(*torch.needs, *function.needs)) if function.needs else function
