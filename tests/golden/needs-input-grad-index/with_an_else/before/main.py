import torch


class Shift(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, bias):
        return x + bias

    @staticmethod
    def backward(ctx, grad):
        grad_x = None if not ctx.needs_input_grad[0] else grad
        if not ctx.needs_input_grad[0]:
            grad_bias = None
        else:
            grad_bias = grad
        return grad_x, grad_bias


bias = torch.ones(1, requires_grad=True)
Shift.apply(torch.ones(1), bias).sum().backward()
assert bias.grad == 1
