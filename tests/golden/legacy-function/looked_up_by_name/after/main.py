import json

import torch
from torch.autograd import Function


class _Adapter(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(ctx, *inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(ctx, *grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class _CallableFunction:
    """Calling an instance runs its `forward` and `backward` as an autograd Function."""

    def __call__(self, *inputs):
        return _Adapter.apply(*inputs, self)


class Halve(_CallableFunction):
    def forward(self, ctx, x):
        return x * 1.0

    def backward(self, ctx, grad):
        return grad / 2


class Shift(_CallableFunction):
    def __init__(self, by=1.0):
        self.by = by

    def forward(self, ctx, x):
        return x + self.by

    def backward(self, ctx, grad):
        return grad * 3


x = torch.tensor([1.0, 2.0], requires_grad=True)
y = x
for name in ("Halve", "Shift"):
    y = globals()[name]()(y)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
