import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


@torch.enable_grad()
def again(at):
    return at.tanh()

class Block(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.tanh()

    @staticmethod
    def backward(ctx, grad):
        inner = [t.detach().requires_grad_() for t in ctx.saved_tensors]
        with torch.enable_grad():
            out = (inner[0].tanh(),)
        torch.autograd.backward(tuple(out), grad)
        return inner[0].grad


class Helper(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.tanh()

    @staticmethod
    def backward(ctx, grad):
        inner = ctx.saved_tensors[0].detach().requires_grad_()
        return torch.autograd.grad(again(inner), inner, grad)


assert_close(torch.autograd.grad(Block.apply(x).sum(), x), torch.autograd.grad(x.tanh().sum(), x))
assert_close(torch.autograd.grad(Helper.apply(x).sum(), x), torch.autograd.grad(x.tanh().sum(), x))
