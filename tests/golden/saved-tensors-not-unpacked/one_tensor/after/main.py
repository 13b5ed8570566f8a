import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Named(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        return 2 * grad * x


class Direct(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        return 2 * torch.mul(ctx.saved_tensors[0], grad)


class Masked(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.relu()

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        kept = grad.clone()
        kept[x <= 0] = 0
        return kept


assert_close(torch.autograd.grad(Named.apply(x).sum(), x), torch.autograd.grad((x * x).sum(), x))
assert_close(torch.autograd.grad(Direct.apply(x).sum(), x), torch.autograd.grad((x * x).sum(), x))
assert_close(torch.autograd.grad(Masked.apply(x).sum(), x), torch.autograd.grad(x.relu().sum(), x))
