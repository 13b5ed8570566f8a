import torch
from torch import nn
from torch.autograd import Function


class Dedented(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    # Straight through.
    @staticmethod
    def backward(ctx, grad):
        """Pass it on,
    doubled."""
        return 2 * grad


class Nested(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return 3 * grad


class Early(Function):
    @staticmethod
    def forward(ctx, x):
        y = x.round()

        return y

    @staticmethod
    def backward(ctx, grad):
        return 4 * grad


class Distant(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return 5 * grad


distant = Distant.apply


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Dedented.apply(x),
    Nested.apply(x),
    Early.apply(x),
    distant(x),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
