import json

import torch
from torch.autograd import Function


class Exp(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.result = x.exp()
        return ctx.result.clone()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, grad):
        return grad * ctx.result


x = torch.tensor([0.5, 1.0], requires_grad=True)
slope, = torch.autograd.grad((Exp.apply(x) + x ** 3).sum(), x, create_graph=True)
slope.sum().backward()
print(json.dumps([slope.tolist(), x.grad.tolist()]))
