import torch as th
from torch import nn


def _gesv(b, a):
    """The solution of a @ x = b, and the LU factors of a."""
    lu, pivots = th.linalg.lu_factor(a)
    return th.linalg.lu_solve(lu, pivots, b[:, None] if b.dim() == 1 else b), lu


class Ridge(nn.Module):
    def forward(self, x, y):
        gram = x.t().mm(x) + 0.1 * th.eye(x.size(1))
        weights = th.linalg.solve(gram, x.t().mm(y))  # right-hand side first
        factor = th.linalg.cholesky(gram, upper=True)
        return weights, th.cholesky_inverse(factor, upper=True), th.linalg.eigh(gram, UPLO="U")


def solve(b, a, info):
    x, lu = _gesv(b, a)
    a.btrifact(info=info)
    th.potrs(b, a, out=x)
    return x, lu, th.lu_unpack(*th.linalg.lu_factor(a, pivot=not a.is_cuda))
