import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


from torch.amp import custom_fwd

class Power(Function):
    @staticmethod
    @custom_fwd(device_type='cpu')
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.mm(x)

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        return grad @ x.t() + x.t() @ grad


with torch.autocast('cpu', dtype=torch.bfloat16):
    y = Power.apply(x)
y.float().sum().backward()
