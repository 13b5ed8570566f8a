import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class InForward(Function):
    @staticmethod
    def forward(ctx, x):
        inner = x.detach()
        inner.requires_grad = True
        square = inner * inner
        total = (square + inner).sum()
        ctx.slope, = torch.autograd.grad(total, inner)
        return total.detach()

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.slope


class Across(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.inner = x.detach().requires_grad_()
        rows = torch.zeros(2, 2)
        for row in range(2):
            rows[row] = ctx.inner[row].tanh()
        ctx.rows = rows
        return rows.detach()

    @staticmethod
    def backward(ctx, grad):
        ctx.rows.backward(grad)
        return ctx.inner.grad


def slope(at, grad):
    at = at.detach().requires_grad_()
    return torch.autograd.grad(at.sin(), at, grad)[0]

class InHelper(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sin()

    @staticmethod
    def backward(ctx, grad):
        return slope(ctx.saved_tensors[0], grad)


assert_close(torch.autograd.grad(InForward.apply(x).sum(), x), torch.autograd.grad((x * x + x).sum(), x))
assert_close(torch.autograd.grad(Across.apply(x).sum(), x), torch.autograd.grad(x.tanh().sum(), x))
assert_close(torch.autograd.grad(InHelper.apply(x).sum(), x), torch.autograd.grad(x.sin().sum(), x))
