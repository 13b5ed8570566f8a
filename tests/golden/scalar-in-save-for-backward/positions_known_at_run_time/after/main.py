import torch
from torch import nn
from torch.autograd import Function


def _save_values_for_backward(ctx, *values):
    """Like `ctx.save_for_backward`, for values that need not be tensors."""
    ctx.non_tensors = {i: value for i, value in enumerate(values) if not torch.is_tensor(value)}
    ctx.save_for_backward(*[value if torch.is_tensor(value) else None for value in values])


def _saved_values(ctx):
    return tuple(ctx.non_tensors.get(i, tensor) for i, tensor in enumerate(ctx.saved_tensors))


class Packed(Function):
    @staticmethod
    def forward(ctx, *args):
        _save_values_for_backward(ctx, *args)
        return args[0] * args[1]

    @staticmethod
    def backward(ctx, grad):
        x, k = _saved_values(ctx)
        return grad * k, None


def slope(x, k):
    return k * x ** (k - 1)


class Spread(Function):
    @staticmethod
    def forward(ctx, x, k):
        _save_values_for_backward(ctx, x, k)
        return x ** k

    @staticmethod
    def backward(ctx, grad):
        return grad * slope(*_saved_values(ctx)), None


class Gathered(Function):
    @staticmethod
    def forward(ctx, x, k):
        kept = [x]
        kept.append(k)
        _save_values_for_backward(ctx, *kept)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * _saved_values(ctx)[1], None


class Sizes(Function):
    @staticmethod
    def forward(ctx, x):
        _save_values_for_backward(ctx, x, *x.shape)
        return x.mean()

    @staticmethod
    def backward(ctx, grad):
        x, n = _saved_values(ctx)
        return grad.expand(n) / n


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Packed.apply(x, 2),
    Spread.apply(x, 3),
    Gathered.apply(x, 4),
    Sizes.apply(x),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
