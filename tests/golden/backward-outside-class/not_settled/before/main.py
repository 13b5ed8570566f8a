import torch
from torch import nn
from torch.autograd import Function


class Round(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Floor(Round):
    @staticmethod
    def forward(ctx, x):
        return x.floor()


@staticmethod
def backward(ctx, grad):
    return -grad


class Closure(Function):
    @staticmethod
    def forward(ctx, x):
        y = x.exp()

        def backward(ctx, grad):
            return grad * y

        return y
