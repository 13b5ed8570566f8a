import torch
from torch.autograd import Function
import functools


def dense(t):
    return t.contiguous() if t.dim() > 2 else t


def checked(fn):
    @functools.wraps(fn)
    def run(ctx, g):
        assert dense(g).isfinite().all()
        return fn(ctx, g)

    return run


class Flat(Function):
    @staticmethod
    def forward(ctx, x):
        return x.view(2, 3) * 1

    @staticmethod
    @checked
    def backward(c, g):
        return g.view(-1)


x = torch.ones(6, requires_grad=True)
(Flat.apply(x).t() * torch.ones(3, 2)).sum().backward()
print(x.grad.sum().item())
