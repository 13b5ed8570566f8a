import torch
from torch.autograd import Function


def kernel(x):
    s = x * 3
    return lambda t: s * t


class Op(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.clone()

    @staticmethod
    def backward(ctx, g):
        x = ctx.saved_tensors[0].detach().requires_grad_()
        with torch.enable_grad():
            k = kernel(x)
        with torch.enable_grad():
            y = k(2.0)
        return torch.autograd.grad(y, x, g)[0]


x = torch.ones(2, requires_grad=True)
Op.apply(x).sum().backward()
print(x.grad.tolist())
