import torch
from torch import nn
from torch.autograd import Function


class OnLeaf(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


class Reused(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


class Copy(Function):
    @staticmethod
    def forward(ctx, x, inplace):
        if inplace:
            ctx.mark_dirty(x)
        return x.sign()

    @staticmethod
    def backward(ctx, grad):
        return grad, None


class Two(Function):
    @staticmethod
    def forward(ctx, x, bias):
        x += bias
        ctx.mark_dirty(x, bias)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad, grad


x = torch.ones(2, 2, requires_grad=True)
y = OnLeaf.apply(x) + x
hidden = x + 1
z = Reused.apply(hidden) + hidden
