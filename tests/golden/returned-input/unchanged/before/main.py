import torch
from torch import nn
from torch.autograd import Function


class Rebound(Function):
    @staticmethod
    def forward(ctx, x):
        x = x.sign()
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Dense(Function):
    @staticmethod
    def forward(ctx, x):
        if x.layout == torch.strided:
            return x
        return x.to_dense()

    @staticmethod
    def backward(ctx, grad):
        return grad


class View(Function):
    @staticmethod
    def forward(ctx, x):
        return x.view_as(x)

    @staticmethod
    def backward(ctx, grad):
        return grad


class Dirty(Function):
    @staticmethod
    def forward(x):
        x += 1
        return x

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.mark_dirty(output)

    @staticmethod
    def backward(ctx, grad):
        return grad


class Frozen(Function):
    @staticmethod
    def forward(ctx, x, ids):
        ctx.mark_non_differentiable(ids)
        return x * 2, ids

    @staticmethod
    def backward(ctx, grad, grad_ids):
        return grad * 2, grad_ids


class MaybeNone(Function):
    @staticmethod
    def forward(ctx, x=None):
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Barrier(Function):
    @staticmethod
    def forward(ctx, *tensors):
        return tensors

    @staticmethod
    def backward(ctx, *grads):
        return grads


class Number(Function):
    @staticmethod
    def forward(ctx, x, n):
        return x * n, n

    @staticmethod
    def backward(ctx, grad, grad_n):
        return grad, grad_n


x = torch.ones(2, 2, requires_grad=True)
y = View.apply(x) + Number.apply(x, 2)[0]
y += 1
