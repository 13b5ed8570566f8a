import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Power(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.mm(x)

    @staticmethod
    @torch.amp.custom_bwd(device_type='cpu')
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        return grad @ x.t() + x.t() @ grad


with torch.autocast('cpu', dtype=torch.bfloat16):
    y = Power.apply(x)
y.float().sum().backward()
