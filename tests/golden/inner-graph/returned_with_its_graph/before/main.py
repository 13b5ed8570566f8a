import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Kept(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.inner = x.detach().requires_grad_()
        ctx.out = ctx.inner.tanh()
        return ctx.out

    @staticmethod
    def backward(ctx, grad):
        ctx.out.backward(grad)
        return ctx.inner.grad


Kept.apply(x).sum().backward()
