import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Scale(Function):
    @staticmethod
    def forward(ctx, x, factors):
        ctx.factor = factors[0]
        return x * factors[0]

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.factor, None


assert_close(torch.autograd.grad(Scale.apply(x, (x.sum(), 2)).sum(), x), torch.autograd.grad((x * x.sum().detach()).sum(), x))
