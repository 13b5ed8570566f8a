import json

import torch
from torch.autograd import Function


class Affine(Function):
    floor = 0.5

    @staticmethod
    def scaled(ctx, x):
        return Affine.clipped(x) * ctx.gain

    @staticmethod
    def clipped(x):
        return x.clamp(min=Affine.floor)

    @staticmethod
    def forward(ctx, gain, metadata_scale, x, bias=None):
        ctx.gain = gain * metadata_scale
        ctx.count = 1 if bias is None else 2
        return Affine.scaled(ctx, x) + (Affine.floor if bias is None else bias)

    @staticmethod
    def backward(ctx, grad):
        grads = (Affine.scaled(ctx, grad) if ctx.needs_input_grad[2] else None,)
        if ctx.count == 2:
            grads += (grad if ctx.needs_input_grad[2:][-1] else None,)
        return (None, None, *grads)


x = torch.tensor([1.0, 2.0], requires_grad=True)
bias = torch.tensor([0.5, -0.5], requires_grad=True)
y = Affine.apply(2.0, 1.0, x) * Affine.apply(3.0, 1.0, x, bias)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist(), bias.grad.tolist()]))
