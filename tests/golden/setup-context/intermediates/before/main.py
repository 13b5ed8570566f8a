import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Gate(Function):
    @staticmethod
    def forward(ctx, x):
        gate = x.sigmoid()
        ctx.save_for_backward(gate)
        return gate * 2

    @staticmethod
    def backward(ctx, grad):
        return grad


class Noise(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.noise = torch.rand(1)
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad


class Rebound(Function):
    @staticmethod
    def forward(ctx, x):
        x = x * 2
        ctx.save_for_backward(x)
        return x + 1

    @staticmethod
    def backward(ctx, grad):
        return grad


torch.func.grad(lambda t: Gate.apply(t).sum())(x)
