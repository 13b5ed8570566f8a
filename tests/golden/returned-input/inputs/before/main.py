import torch
from torch import nn
from torch.autograd import Function


class Drop(Function):
    @staticmethod
    def forward(ctx, x, rate):
        if rate == 0:
            return x  # nothing to drop
        return x * rate

    @staticmethod
    def backward(ctx, grad):
        return grad, None


class Swap(Function):
    @staticmethod
    def forward(ctx, left, right, count):
        return left, right, count

    @staticmethod
    def backward(ctx, a, b, _):
        return -b, -a, None


class Optional(Function):
    @staticmethod
    def forward(ctx, x):
        if x is None:
            return None
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Cap(Function):
    @staticmethod
    def forward(ctx, x, inplace):
        if not inplace:
            return x
        ctx.mark_dirty(x)
        return x.clamp_(max=1)

    @staticmethod
    def backward(ctx, grad):
        return grad, None


class Modern(Function):
    @staticmethod
    def forward(x):
        return x

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def backward(ctx, grad):
        return grad


class Pair(Function):
    @staticmethod
    def forward(ctx, a, b):
        result = a, b * 2
        return result

    @staticmethod
    def backward(ctx, a, b):
        return a, b * 2
