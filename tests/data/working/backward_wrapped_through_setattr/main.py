import torch
from torch.autograd import Function
def pad(cls):
    old = getattr(cls, 'backward')
    setattr(cls, 'backward', staticmethod(lambda ctx, g: (old(ctx, g), None)))
    return cls
@pad
class Scale(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        return x * k
    @staticmethod
    def backward(ctx, g):
        return g * ctx.k
x = torch.ones(2, requires_grad=True)
Scale.apply(x, 2).sum().backward()
print(x.grad)
