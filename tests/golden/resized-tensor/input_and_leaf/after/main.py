import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Column(Function):
    @staticmethod
    def forward(ctx, x):
        x = x.clone()
        column = x.resize_(4, 1) * 2
        x.resize_(2, 2)
        return column

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad.reshape(2, 2)


hidden = x.exp()
assert_close(torch.autograd.grad((Column.apply(hidden).sum() + hidden[0]).sum(), x), torch.autograd.grad((2 * x.exp().sum() + x.exp()[0]).sum(), x))
assert torch.ones(4, requires_grad=True).reshape(2, 2).shape == (2, 2)
