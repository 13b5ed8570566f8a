import torch
from torch.autograd import Function
class Soft(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.out = x.sigmoid()
        return ctx.out
    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.out * (1 - ctx.out)
x = torch.tensor([0.5, 1.0], requires_grad=True)
y = Soft.apply(x)
y.sum().backward()
y.mean().backward()
print(x.grad.tolist())
