import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Block(Function):
    @staticmethod
    def forward(ctx, data, x):
        ctx.save_for_backward(data, x)
        return data * x

    @staticmethod
    def backward(ctx, grad):
        data, x = ctx.saved_tensors
        grad_data = grad_x = None
        if ctx.needs_input_grad[0]:
            grad_data = grad * x
        if x is not None and ctx.needs_input_grad[1]:
            grad_x = grad * data
            grad_x = grad_x.contiguous()
        return grad_data, grad_x


class Inline(Function):
    @staticmethod
    def forward(ctx, data, x):
        ctx.save_for_backward(data, x)
        return data * x

    @staticmethod
    def backward(ctx, grad):
        data, x = ctx.saved_tensors
        return None, grad * data if ctx.needs_input_grad[1] else None


data = torch.full((2, 2), 3.0)
assert_close(torch.autograd.grad(Block.apply(data, x).sum(), x), torch.autograd.grad((data * x).sum(), x))
assert_close(torch.autograd.grad(Inline.apply(data, x).sum(), x), torch.autograd.grad((data * x).sum(), x))
