import torch
from sharding import spread


class Shift(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, bias):
        return x + bias

    @staticmethod
    def backward(ctx, grad):
        grad_x = None
        if ctx.needs_input_grad[0]:
            grad_x = grad * 1
            grad_x = spread(grad_x)
        return grad_x, grad.sum(0)
