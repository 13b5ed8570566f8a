import torch
from torch.autograd import Function


class Clip(Function):
    @staticmethod
    def forward(ctx, x, alpha: float, bits):
        ctx.save_for_backward(x)
        ctx.bits = bits
        return x * alpha

    @staticmethod
    def backward(ctx, g):
        x, = ctx.saved_tensors
        bits = ctx.bits
        return g * bits, (g * x).sum(), None


x = torch.ones(2, requires_grad=True)
a = torch.tensor(2.0, requires_grad=True)
Clip.apply(x, a, 4).sum().backward()
print(x.grad.tolist(), a.grad.item())
