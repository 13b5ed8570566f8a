import torch
from torch import nn
from torch.autograd import Function


class Last(Function):
    @staticmethod
    def forward(ctx, x, k, mode='a'):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * 2  # the slope


class First(Function):
    @staticmethod
    def forward(ctx, k, x):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * 3


class Middle(Function):
    @staticmethod
    def forward(ctx, x, k, w):
        return x * k + w

    @staticmethod
    def backward(ctx, grad):
        grad_x, grad_w = grad * 4, grad
        return (grad_x, grad_w)


class Stored(Function):
    @staticmethod
    def forward(ctx, x, w, k):
        return x * k + w

    @staticmethod
    def backward(ctx, grad):
        grads = (grad * 5, grad)
        return grads


class Listed(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return [grad * 6]


class Built(Function):
    @staticmethod
    def forward(ctx, x, w):
        return x * 7 + w

    @staticmethod
    def backward(ctx, grad):
        grads = [grad * 7]
        grads.append(grad)
        return grads


class Early(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        return x * k

    @staticmethod
    def backward(ctx, grad):
        if ctx.k == 8:
            return grad * 8
        return grad * ctx.k, None


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Last.apply(x, 2),
    Last.apply(x, 2, mode='b'),
    First.apply(3, x),
    Middle.apply(x, 4, w),
    Stored.apply(x, w, 5),
    Listed.apply(x, 6),
    Built.apply(x, w),
    Early.apply(x, 8),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
