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
        if grad.dim():
            return 2 * grad * ctx.saved_tensors[0]
        return grad * ctx.saved_tensors[0] * 2


from torch.utils.checkpoint import checkpoint

assert_close(torch.autograd.grad(checkpoint(Square.apply, x, use_reentrant=False).sum(), x), torch.autograd.grad((x * x).sum(), x))
