import torch
from torch import nn
from torch.autograd import Function


class Missing(Function):
    @staticmethod
    def forward(ctx, x, w):
        return x * w

    @staticmethod
    def backward(ctx, grad):
        return grad


class Silent(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        grad = grad * 2


class OneBranch(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        return x * k

    @staticmethod
    def backward(ctx, grad):
        if ctx.k > 0:
            return grad, None
        else:
            grad = -grad


class Swapped(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return None, grad * 2


class Surplus(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, grad.sum()


class Unpassed(Function):
    @staticmethod
    def forward(ctx, x, bias=None):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, grad.sum()


class Named(Function):
    @staticmethod
    def forward(ctx, x, k, w):
        return x * k * w

    @staticmethod
    def backward(ctx, grad):
        grad_x, grad_k = grad * 2, grad.sum()
        return grad_x, grad_k


class Blocked(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        pass


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Missing.apply(x, w),
    Silent.apply(x),
    OneBranch.apply(x, 2),
    Swapped.apply(x, 2),
    Surplus.apply(x),
    Unpassed.apply(x),
    Named.apply(x, 2, w),
    Blocked.apply(x),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
