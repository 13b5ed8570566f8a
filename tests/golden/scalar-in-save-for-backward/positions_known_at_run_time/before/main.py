import torch
from torch import nn
from torch.autograd import Function


class Packed(Function):
    @staticmethod
    def forward(ctx, *args):
        ctx.save_for_backward(*args)
        return args[0] * args[1]

    @staticmethod
    def backward(ctx, grad):
        x, k = ctx.saved_tensors
        return grad * k, None


def slope(x, k):
    return k * x ** (k - 1)


class Spread(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.save_for_backward(x, k)
        return x ** k

    @staticmethod
    def backward(ctx, grad):
        return grad * slope(*ctx.saved_tensors), None


class Gathered(Function):
    @staticmethod
    def forward(ctx, x, k):
        kept = [x]
        kept.append(k)
        ctx.save_for_backward(*kept)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[1], None


class Sizes(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x, *x.shape)
        return x.mean()

    @staticmethod
    def backward(ctx, grad):
        x, n = ctx.saved_tensors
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
