import torch
from torch.autograd import Function


class Scale(Function):
    @staticmethod
    def forward(ctx, x, bounds):
        return torch.clamp(x, bounds[0], bounds[1])

    @staticmethod
    def backward(ctx, g):
        return g, None


print(Scale((-1, 1))(torch.ones(2, requires_grad=True)))
