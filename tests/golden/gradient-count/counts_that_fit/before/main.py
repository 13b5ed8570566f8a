import torch
from torch import nn
from torch.autograd import Function


class Trailing(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, None, None


class Unpassed(Function):
    @staticmethod
    def forward(ctx, x, k=2):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


class ByCall(Function):
    @staticmethod
    def forward(ctx, x, bias=None):
        ctx.plain = bias is None
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        if ctx.plain:
            return grad * 2
        return grad * 2, grad


class Guarded(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        grad_k = None
        if ctx.needs_input_grad[1]:
            grad_k = grad.sum()
        return grad * 2, grad_k


class Needed(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        if ctx.needs_input_grad[0]:
            return grad * 2


class Modes(Function):
    @staticmethod
    def forward(ctx, x, mode):
        ctx.mode = mode
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        if ctx.mode == 'a':
            return grad, None
        elif ctx.mode == 'b':
            return -grad, None


class Many(Function):
    @staticmethod
    def forward(ctx, *xs):
        ctx.n = len(xs)
        return sum(xs)

    @staticmethod
    def backward(ctx, grad):
        return (grad,) * ctx.n


class Raises(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        raise NotImplementedError


class Stub(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        pass


class Index(Function):
    @staticmethod
    def forward(ctx, x, k):
        index = x.argmax()
        ctx.mark_non_differentiable(index)
        return index

    @staticmethod
    def backward(ctx, grad):
        return None


class Inference(Function):
    @staticmethod
    def forward(ctx, x, k):
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return grad


x = torch.tensor([1.0, 2.0], requires_grad=True)
w = torch.tensor([3.0, -1.0], requires_grad=True)
results = [
    Trailing.apply(x),
    Unpassed.apply(x),
    ByCall.apply(x),
    ByCall.apply(x, w),
    Guarded.apply(x, 2),
    Needed.apply(x),
    Modes.apply(x, 'a'),
    Many.apply(x, w),
    x[Index.apply(x, 1)],
]
gradients = [torch.autograd.grad(y.sum(), x)[0].tolist() for y in results]
print(gradients)
print(Inference.apply(x, 2).tolist())
