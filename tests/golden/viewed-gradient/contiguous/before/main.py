import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Flat(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad.contiguous().view(-1).view(2, 2) * 2


class Rows(Function):
    @staticmethod
    def forward(ctx, x):
        return x.sum(1)

    @staticmethod
    def backward(ctx, grad):
        return grad.view(-1, 1).expand(2, 2)


assert_close(torch.autograd.grad(Flat.apply(x).t().sum(), x), torch.autograd.grad((x * 2).sum(), x))
assert_close(torch.autograd.grad(Rows.apply(x).sum(), x), torch.autograd.grad(x.sum(), x))
