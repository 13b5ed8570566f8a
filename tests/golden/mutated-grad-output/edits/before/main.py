import torch
from torch import nn
from torch.autograd import Function


class Alias(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        grad_input = grad.contiguous()
        grad_input[ctx.mask] = 0
        return grad_input


class Branch(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        """Clip on demand."""
        if ctx.limit:
            grad.data.clamp_(-ctx.limit, ctx.limit)
        return grad


class Loop(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        for i in range(grad.size(0)):
            grad[i] *= i
        return grad


class Lazy(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.set_materialize_grads(False)
        return x * 2, x * 3

    @staticmethod
    def backward(ctx, first, second):
        if first is not None:
            first *= 2
        rest = second
        if rest is not None:
            rest *= 3
        return rest if first is None else first


class Packed(Function):
    @staticmethod
    def forward(ctx, *xs):
        return tuple(x * 2 for x in xs)

    @staticmethod
    def backward(ctx, *grads):
        for grad in grads:
            grad *= 2
        return grads


class Twice(Loop):
    @staticmethod
    def backward(ctx, grad):
        return Loop.backward(ctx, grad) * 2
