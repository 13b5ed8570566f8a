import torch
from torch.autograd import Function


class Ck(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sin()

    @staticmethod
    def backward(ctx, g):
        x = ctx.saved_tensors[0].detach().requires_grad_()
        with torch.enable_grad():
            y = x.sin()
        return torch.autograd.grad(y.to(torch.float64), x, g)[0]


x = torch.ones(2, requires_grad=True)
Ck.apply(x).sum().backward()
print(x.grad)
