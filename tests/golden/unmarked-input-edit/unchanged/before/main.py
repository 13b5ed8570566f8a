import torch
from torch import nn
from torch.autograd import Function


class Marked(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x.mul_(3)

    @staticmethod
    def backward(ctx, grad):
        return grad


class Running(Function):
    @staticmethod
    def forward(ctx, x, mean, steps):
        mean += x.mean()
        steps += 1
        return x - mean / steps

    @staticmethod
    def backward(ctx, grad):
        return grad, None, None


class Copied(Function):
    @staticmethod
    def forward(ctx, x):
        x = x.clone()
        x += 1
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Cached(Function):
    @staticmethod
    def forward(ctx, x, cache, key):
        cache[key] = x
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, None, None


x = torch.ones(2, 2, requires_grad=True)
mean = torch.zeros(1)
print(Running.apply(x, mean, 1), mean, Cached.apply(x, {}, 0))
