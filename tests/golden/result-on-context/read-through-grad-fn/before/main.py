import torch


class Exp(torch.autograd.Function):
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
x = torch.ones(2, requires_grad=True)
y = Exp.apply(x)
assert y.grad_fn.out is y
assert weakref.ref(Exp.apply(x))() is None
