import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Scale(Function):
    @staticmethod
    def forward(ctx, x, factor, shift=0):
        return x * factor + shift

    @staticmethod
    def backward(ctx, grad):
        return grad, None, None


scale = Scale.apply
scale(x)
Scale.apply(x, 1, 2, 3)
