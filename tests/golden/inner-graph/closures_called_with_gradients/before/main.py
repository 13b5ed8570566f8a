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
        again = lambda: x.sin()

        def twice():
            return x.sin() * 2

        with torch.enable_grad():
            y = twice() - again()
        return torch.autograd.grad(y, x, g)[0]


x = torch.ones(2, requires_grad=True)
Ck.apply(x).sum().backward()
print(x.grad)
