import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Swap(Function):
    @staticmethod
    def forward(ctx, data, x):
        ctx.save_for_backward(data, x)
        return data * x

    @staticmethod
    def backward(ctx, grad):
        data, x = ctx.saved_tensors
        grad_data = grad * x if ctx.needs_input_grad[0] else None
        grad_x = grad * data if ctx.needs_input_grad[1] else None
        return grad_x, grad_data


assert_close(torch.autograd.grad(Swap.apply(torch.ones(2, 2), x).sum(), x), torch.autograd.grad(x.sum(), x))
