import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Exp(Function):
    @staticmethod
    def forward(ctx, x, factor):
        rows, columns = x.shape
        ctx.count = rows * columns
        out = (x * factor).exp()
        ctx.save_for_backward(out)
        if factor is not None:
            ctx.factor = factor
        return out

    @staticmethod
    def backward(ctx, grad):
        out, = ctx.saved_tensors
        return grad * out * ctx.factor * ctx.count / 4, None


class Twice(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


class Top(Function):
    @staticmethod
    def forward(ctx, x):
        values, index = x.max(1)
        ctx.mark_non_differentiable(index)
        ctx.save_for_backward(x, index)
        return values, index

    @staticmethod
    def backward(ctx, grad, _):
        x, index = ctx.saved_tensors
        return torch.zeros_like(x).scatter(1, index[:, None], grad[:, None])


slope = torch.func.grad(lambda t: Top.apply(Twice.apply(Exp.apply(t, 0.5)))[0].sum())(x)
assert_close(slope, torch.autograd.grad((2 * (0.5 * x).exp()).max(1)[0].sum(), x)[0])
