import torch
from torch import nn
from torch.autograd import Function


class Sorted(Function):
    @staticmethod
    def forward(ctx, x):
        values, order = x.sort()
        ctx.order = order.clone()
        ctx.mark_non_differentiable(order)
        return order, values * 2

    @staticmethod
    def backward(ctx, grad):
        return torch.zeros_like(grad).scatter(0, ctx.order, grad * 2)


class Counted(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 3, x.numel()

    @staticmethod
    def backward(ctx, grad):
        return grad * 3


class Spare(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 4

    @staticmethod
    def backward(ctx, grad, unused):
        return grad * 4


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Sorted.apply(x)[1],
    Counted.apply(x)[0],
    Spare.apply(x),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
