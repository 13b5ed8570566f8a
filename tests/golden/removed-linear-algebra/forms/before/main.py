import torch as th
from torch import nn, potri


class Ridge(nn.Module):
    def forward(self, x, y):
        gram = x.t().mm(x) + 0.1 * th.eye(x.size(1))
        weights, _ = th.gesv(x.t().mm(y), gram)  # right-hand side first
        factor = th.potrf(gram)
        return weights, potri(factor), th.symeig(gram, eigenvectors=True)


def solve(b, a, info):
    x, lu = b.gesv(a)
    a.btrifact(info=info)
    th.potrs(b, a, out=x)
    return x, lu, th.btriunpack(*a.btrifact(pivot=not a.is_cuda))
