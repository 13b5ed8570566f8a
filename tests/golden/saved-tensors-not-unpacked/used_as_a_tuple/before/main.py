import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Square(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        saved = ctx.saved_tensors
        both = saved * 2 + (grad,)
        return torch.stack(saved + saved).sum(0) * both[-1] * len(saved)


assert_close(torch.autograd.grad(Square.apply(x).sum(), x), torch.autograd.grad((x * x).sum(), x))
