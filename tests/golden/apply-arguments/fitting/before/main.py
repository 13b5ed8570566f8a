import torch
from torch import nn
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Scale(Function):
    @staticmethod
    def forward(ctx, x, factor, shift=0):
        return x * factor + shift

    @staticmethod
    def backward(ctx, grad):
        return grad, None, None


Scale.apply(x, 2)
Scale.apply(x, factor=2)
Scale.apply(*[x, 2])
nn.Linear(1, 1).apply(print)
