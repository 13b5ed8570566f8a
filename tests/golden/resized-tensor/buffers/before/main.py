import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Fill(Function):
    @staticmethod
    def forward(ctx, x, scratch):
        scratch.resize_as_(x).copy_(x)
        return scratch * 2

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad, None


x.new().resize_(3)
torch.ones(1).type_as(x).resize_(2)
assert_close(torch.autograd.grad(Fill.apply(x, torch.empty(0)).sum(), x), torch.autograd.grad((2 * x).sum(), x))
