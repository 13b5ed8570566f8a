import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Cube(Function):
    @staticmethod
    def forward(ctx, x):
        square = x * x
        ctx.save_for_backward(x, square)
        return square * x

    @staticmethod
    def backward(ctx, grad):
        x, square = ctx.saved_tensors
        return grad * (2 * square + x * x)


slope, = torch.autograd.grad(Cube.apply(x).sum(), x, create_graph=True)
assert_close(torch.autograd.grad(slope.sum(), x), torch.autograd.grad((3 * x * x).sum(), x))
