import torch


class Shift(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, bias):
        return x + bias

    @staticmethod
    def backward(ctx, grad):
        needs = ctx.needs_input_grad
        grad_x = grad if needs[0] else None
        grad_bias = grad if needs[1] else None
        return grad_x, grad_bias


bias = torch.ones(1, requires_grad=True)
Shift.apply(torch.ones(1), bias).sum().backward()
assert bias.grad == 1
