import torch
from helpers import pad_grads
class Leaky(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, slope: float, gain: float):
        ctx.mask = x > 0; ctx.slope = slope; ctx.gain = gain
        return torch.where(ctx.mask, x, x * slope) * gain
    @staticmethod
    def backward(ctx, g):
        return torch.where(ctx.mask, g, g * ctx.slope) * ctx.gain
Leaky = pad_grads(Leaky)
x = torch.tensor([-1., 2.], requires_grad=True)
Leaky.apply(x, 0.1, 2.0).sum().backward(); print(x.grad)
