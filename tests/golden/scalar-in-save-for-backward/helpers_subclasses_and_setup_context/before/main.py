import torch
from torch.autograd import Function

from base import Power


class Straight(Power):
    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[1], None


class Shifted(Power):
    @staticmethod
    def forward(ctx, x, k):
        ctx.save_for_backward(k, x)
        return x ** k + 1


class Gain(Function):
    @staticmethod
    def forward(x, gain=3.0):
        return gain * x * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        x, gain = inputs
        ctx.save_for_backward(x, 2 * gain, x.dtype)
        ctx.save_for_forward(gain, x)

    @staticmethod
    def backward(ctx, grad):
        x, slope, dtype = ctx.saved_tensors
        return (grad * slope * x).to(dtype), None

    @staticmethod
    def jvp(ctx, tangent, _):
        gain, x = ctx.saved_tensors
        return 2 * tangent * gain * x


class Whole(Function):
    @staticmethod
    def forward(x, gain):
        return gain * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx, grad):
        x, gain = ctx.saved_tensors
        return grad * gain, None


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Power.apply(x, 3),
    Straight.apply(x, 3),
    Shifted.apply(x, 2),
    Gain.apply(x),
    x * torch.func.jvp(Gain.apply, (w.detach(),), (torch.ones(2),))[1],
    Whole.apply(x, 7),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
