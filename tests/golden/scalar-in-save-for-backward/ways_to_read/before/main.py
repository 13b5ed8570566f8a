import torch
from torch import nn
from torch.autograd import Function


class Unpacked(Function):
    @staticmethod
    def forward(ctx, x, name, metadata):
        ctx.save_for_backward(  # kept for later
            name,  # a string
            x,
            metadata,
        )
        return x * metadata

    @staticmethod
    def backward(ctx, grad):
        _, x, k = ctx.saved_tensors  # all three
        return grad * k, None, None


class Indexed(Function):
    @staticmethod
    def forward(ctx, x, k, w):
        ctx.save_for_backward(k, x, w, x.size(0))
        return k * x * w / x.size(0)

    @staticmethod
    def backward(ctx, grad):
        saved = ctx.saved_tensors
        x, w = saved[1:-1]
        return grad * saved[0] * saved[-2] / saved[-1], None, None


class Sliced(Function):
    @staticmethod
    def forward(ctx, x, a, b):
        ctx.save_for_backward(x, a, b)
        return x * x * a * b

    @staticmethod
    def backward(ctx, grad):
        a, b = ctx.saved_tensors[1:]
        x, = ctx.saved_tensors[:1]
        return 2 * grad * x * a * b, None, None


class Taken(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = 10
        ctx.save_for_backward(x, k)
        return x * k * ctx.k

    @staticmethod
    def backward(ctx, grad):
        x, k = ctx.saved_tensors
        return grad * k * ctx.k, None


class Branches(Function):
    @staticmethod
    def forward(ctx, x, w, k):
        if w is None:
            ctx.save_for_backward(x, k)
        else:
            ctx.save_for_backward(x, w, k)
        ctx.plain = w is None
        return x * k if w is None else x * w * k

    @staticmethod
    def backward(ctx, grad):
        if ctx.plain:
            x, k = ctx.saved_tensors
            return grad * k, None, None
        x, w, k = ctx.saved_tensors
        return grad * w * k, None, None


class Rest(Function):
    @staticmethod
    def forward(ctx, k, x, *weights):
        ctx.save_for_backward(k, x, *weights)
        return k * x * sum(weights)

    @staticmethod
    def backward(ctx, grad):
        k, x, *weights = ctx.saved_tensors
        return (None, grad * k * sum(weights), *[None for _ in weights])


class Bracketed(Function):
    @staticmethod
    def forward(ctx, x, w):
        ctx.save_for_backward([x, w])
        return x * w

    @staticmethod
    def backward(ctx, grad):
        x, w = ctx.saved_tensors
        return grad * w, None


class OneLine(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.save_for_backward(x, k * 2); return x * k * 2

    @staticmethod
    def backward(ctx, grad):
        x, k = ctx.saved_tensors; return grad * k, None


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Unpacked.apply(x, 'a', 2.0),
    Indexed.apply(x, 3, w),
    Sliced.apply(x, 2, 3),
    Taken.apply(x, 2),
    Branches.apply(x, None, 5),
    Branches.apply(x, w, 5),
    Rest.apply(2, x, w, w),
    Bracketed.apply(x, w),
    OneLine.apply(x, 2),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
