import torch
from torch import nn
from torch.autograd import Function


class Converted(Function):
    @staticmethod
    def forward(ctx, x, k):
        if not torch.is_tensor(k):
            k = torch.tensor(k)
        ctx.save_for_backward(x, k)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        x, k = ctx.saved_tensors
        return grad * k, None


class Chosen(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        ctx.save_for_backward(x, k if isinstance(k, torch.Tensor) else None)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.k, None


class Split(Function):
    @staticmethod
    def forward(ctx, x, k):
        if isinstance(k, (int, float)):
            ctx.k = k
        else:
            ctx.save_for_backward(k)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * (ctx.saved_tensors[0] if ctx.saved_tensors else ctx.k), None


class Wrapped(Function):
    @staticmethod
    def forward(ctx, x, eps=1e-3, n: int = None):
        ctx.save_for_backward(x, eps, n)
        return x * eps

    @staticmethod
    def backward(ctx, grad):
        x, eps, n = ctx.saved_tensors
        return grad * eps, None, None


def as_tensor(value):
    if isinstance(value, torch.Tensor):
        return value
    return torch.tensor(value)


class Tape:
    def forward(self, x):
        self.save_for_backward(x, 2)


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Converted.apply(x, 2.0),
    Chosen.apply(x, 2.0),
    Split.apply(x, 2.0),
    Wrapped.apply(x, as_tensor(2.0), torch.tensor(1)),
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
