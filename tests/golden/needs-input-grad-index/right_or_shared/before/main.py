import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Shared(Function):
    @staticmethod
    def forward(ctx, data, x):
        ctx.save_for_backward(data, x)
        return data * x

    @staticmethod
    def backward(ctx, grad):
        data, x = ctx.saved_tensors
        grad_data = grad_x = None
        if ctx.needs_input_grad[0] or ctx.needs_input_grad[1]:
            grad_x = grad * data
        if ctx.needs_input_grad[0]:
            scaled = grad * x
            grad_data = scaled * 1
        return grad_data, grad_x


assert_close(torch.autograd.grad(Shared.apply(x, x).sum(), x), torch.autograd.grad((x * x).sum(), x))
