import torch
from torch import nn
from torch.autograd import Function


class Starred(Function):
    @staticmethod
    def forward(ctx, x):
        return x + 1, x - 1

    @staticmethod
    def backward(ctx, *grads):
        return sum(grads)


class Optional(Function):
    @staticmethod
    def forward(ctx, x, both):
        if both:
            return x + 1, x - 1
        return x + 1

    @staticmethod
    def backward(ctx, grad, second=None):
        return grad, None


class Pieces(Function):
    @staticmethod
    def forward(ctx, x):
        return x.chunk(2)

    @staticmethod
    def backward(ctx, a, b):
        return torch.cat([a, b])


class Largest(Function):
    @staticmethod
    def forward(ctx, x):
        return torch.max(x, 0)

    @staticmethod
    def backward(ctx, a, b):
        return a


class Stub(Function):
    @staticmethod
    def forward(ctx, x):
        return x + 1, x - 1

    @staticmethod
    def backward(ctx, grad):
        raise NotImplementedError


class Inference(Function):
    @staticmethod
    def forward(ctx, x):
        return x + 1, x - 1

    @staticmethod
    def backward(ctx, grad):
        return grad


print(Inference.apply(torch.ones(2))[0].tolist())
