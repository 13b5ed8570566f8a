import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Exp(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.out = x.exp()
        return ctx.out

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.out


import gc
import weakref

gc.disable()
assert weakref.ref(Exp.apply(x))() is None
assert_close(torch.autograd.grad(Exp.apply(x).sum(), x), torch.autograd.grad(x.exp().sum(), x))
