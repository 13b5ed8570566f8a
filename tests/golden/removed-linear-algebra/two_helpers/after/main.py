import torch


def _potrs(b, factor, upper=True):
    """The solution of a @ x = b, given the Cholesky factor of a."""
    return torch.cholesky_solve(b[:, None] if b.dim() == 1 else b, factor, upper=upper)


def _potrf(a, upper=True):
    """The Cholesky factor. Only the triangle that is read gets a gradient."""
    a = a.triu() + a.triu(1).mT if upper else a.tril() + a.tril(-1).mT
    return torch.linalg.cholesky(a, upper=upper)


def solve(b, a):
    return _potrs(b, _potrf(a))
