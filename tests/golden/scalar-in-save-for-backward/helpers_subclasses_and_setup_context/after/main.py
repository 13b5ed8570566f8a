import torch
from torch.autograd import Function

from base import Power


def _save_values_for_backward(ctx, *values):
    """Like `ctx.save_for_backward`, for values that need not be tensors."""
    ctx.non_tensors = {i: value for i, value in enumerate(values) if not torch.is_tensor(value)}
    ctx.save_for_backward(*[value if torch.is_tensor(value) else None for value in values])


def _saved_values(ctx):
    return tuple(ctx.non_tensors.get(i, tensor) for i, tensor in enumerate(ctx.saved_tensors))


class Straight(Power):
    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0], None


class Shifted(Power):
    @staticmethod
    def forward(ctx, x, k):
        ctx.save_for_backward(x)
        ctx.k = k
        return x ** k + 1


class Gain(Function):
    @staticmethod
    def forward(x, gain=3.0):
        return gain * x * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        x, gain = inputs
        ctx.save_for_backward(x)
        ctx.slope = 2 * gain
        ctx.dtype = x.dtype
        ctx.save_for_forward(x)
        ctx.gain = gain

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        slope = ctx.slope
        dtype = ctx.dtype
        return (grad * slope * x).to(dtype), None

    @staticmethod
    def jvp(ctx, tangent, _):
        x, = ctx.saved_tensors
        gain = ctx.gain
        return 2 * tangent * gain * x


class Whole(Function):
    @staticmethod
    def forward(x, gain):
        return gain * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        _save_values_for_backward(ctx, *inputs)

    @staticmethod
    def backward(ctx, grad):
        x, gain = _saved_values(ctx)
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
