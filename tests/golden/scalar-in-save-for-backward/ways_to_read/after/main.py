import torch
from torch import nn
from torch.autograd import Function


class Unpacked(Function):
    @staticmethod
    def forward(ctx, x, name, metadata):
        # a string
        ctx.save_for_backward(  # kept for later
            x,
        )
        ctx.saved_name = name
        ctx.saved_metadata = metadata
        return x * metadata

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors  # all three
        k = ctx.saved_metadata
        return grad * k, None, None


class Indexed(Function):
    @staticmethod
    def forward(ctx, x, k, w):
        ctx.save_for_backward(x, w)
        ctx.k = k
        ctx.size = x.size(0)
        return k * x * w / x.size(0)

    @staticmethod
    def backward(ctx, grad):
        saved = ctx.saved_tensors
        x, w = saved
        return grad * ctx.k * saved[-1] / ctx.size, None, None


class Sliced(Function):
    @staticmethod
    def forward(ctx, x, a, b):
        ctx.save_for_backward(x)
        ctx.a = a
        ctx.b = b
        return x * x * a * b

    @staticmethod
    def backward(ctx, grad):
        a = ctx.a
        b = ctx.b
        x, = ctx.saved_tensors[:1]
        return 2 * grad * x * a * b, None, None


class Taken(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = 10
        ctx.save_for_backward(x)
        ctx.saved_k = k
        return x * k * ctx.k

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        k = ctx.saved_k
        return grad * k * ctx.k, None


class Branches(Function):
    @staticmethod
    def forward(ctx, x, w, k):
        if w is None:
            ctx.save_for_backward(x)
            ctx.k = k
        else:
            ctx.save_for_backward(x, w)
            ctx.k = k
        ctx.plain = w is None
        return x * k if w is None else x * w * k

    @staticmethod
    def backward(ctx, grad):
        if ctx.plain:
            x, = ctx.saved_tensors
            k = ctx.k
            return grad * k, None, None
        x, w = ctx.saved_tensors
        k = ctx.k
        return grad * w * k, None, None


class Rest(Function):
    @staticmethod
    def forward(ctx, k, x, *weights):
        ctx.save_for_backward(x, *weights)
        ctx.k = k
        return k * x * sum(weights)

    @staticmethod
    def backward(ctx, grad):
        x, *weights = ctx.saved_tensors
        k = ctx.k
        return (None, grad * k * sum(weights), *[None for _ in weights])


class Bracketed(Function):
    @staticmethod
    def forward(ctx, x, w):
        ctx.save_for_backward(x, w)
        return x * w

    @staticmethod
    def backward(ctx, grad):
        x, w = ctx.saved_tensors
        return grad * w, None


class OneLine(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.save_for_backward(x); ctx.k = k * 2; return x * k * 2

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors; k = ctx.k; return grad * k, None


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
