import torch
from torch.autograd import Function


class Power(Function):
    @staticmethod
    def forward(ctx, p, x):
        ctx.p = p
        ctx.save_for_backward(x)
        return torch.pow(x, p)

    @staticmethod
    def backward(ctx, g):
        (x,) = ctx.saved_tensors
        return None, g * ctx.p * x ** (ctx.p - 1)


x = torch.full((2,), 3.0, requires_grad=True)
print(Power(2)(x))
