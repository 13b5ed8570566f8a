import torch
from torch.autograd import Function


class Kernel(object):
    def __init__(self, x):
        self.s = x * 3

    def __call__(self, t):
        return self.s * t


class Op(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.clone()

    @staticmethod
    def backward(ctx, g):
        x = ctx.saved_tensors[0].detach().requires_grad_()
        with torch.enable_grad():
            k = Kernel(x)
            y = k(2.0)
        return torch.autograd.grad(y, x, g)[0]


x = torch.ones(2, requires_grad=True)
Op.apply(x).sum().backward()
print(x.grad.tolist())
