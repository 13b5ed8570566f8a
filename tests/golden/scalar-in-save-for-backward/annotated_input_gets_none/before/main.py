import torch
from torch.autograd import Function


class Scale(Function):
    @staticmethod
    def forward(ctx, x, alpha: float):
        ctx.save_for_backward(x, alpha)
        return x * alpha

    @staticmethod
    def backward(ctx, g):
        x, alpha = ctx.saved_tensors
        grad_x = grad_alpha = None
        if ctx.needs_input_grad[0]:
            grad_x = g * alpha
        return grad_x, grad_alpha


import json

x = torch.ones(2, requires_grad=True)
Scale.apply(x, json.loads("2.5")).sum().backward()
print(x.grad.tolist())
