import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Flat(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return (grad * 2).reshape(-1).view(2, 2)


class Same(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.like = x.flatten()
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        rows = grad.clone()
        return 2 * rows.reshape_as(ctx.like).view(2, 2)


w = torch.arange(4.0).view(2, 2)
assert_close(torch.autograd.grad((Flat.apply(x).t() * w).sum(), x), torch.autograd.grad(((x * 2).t() * w).sum(), x))
assert_close(torch.autograd.grad((Same.apply(x).t() * w).sum(), x), torch.autograd.grad(((x * 2).t() * w).sum(), x))
