import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Ramp(Function):
    @staticmethod
    def forward(ctx, x):
        x = x.contiguous()
        ctx.mask, ctx.sign, ctx.size = (x > 0).float(), x.sign(), x.numel() * 1
        out = x.exp()
        ctx.save_for_backward(x, out)
        return out

    @staticmethod
    def backward(ctx, grad):
        x, out = ctx.saved_tensors
        return grad * out + 0 * x * ctx.mask * ctx.sign * ctx.size


slope, = torch.autograd.grad(Ramp.apply(x).sum(), x, create_graph=True)
assert_close(torch.autograd.grad(slope.sum(), x), torch.autograd.grad(x.exp().sum(), x))
