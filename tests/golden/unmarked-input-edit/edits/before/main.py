import torch
from torch import nn
from torch.autograd import Function


class Private(Function):
    @staticmethod
    def forward(ctx, x):
        x.mul_(3)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 3


class Reused(Function):
    @staticmethod
    def forward(ctx, x):
        x.mul_(3)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 3


class Labels(Function):
    @staticmethod
    def forward(ctx, x, target):
        target -= 1
        return x * target

    @staticmethod
    def backward(ctx, grad):
        return grad, None


x = torch.ones(2, 2, requires_grad=True)
y = Private.apply(x.exp())
hidden = x + 1
z = Reused.apply(hidden) + hidden
target = torch.tensor([1.0, 2.0])
print(Labels.apply(x, target), target)
