import json

import torch
from torch.autograd import Function


class Halve:
    def __call__(self, *inputs):
        return _HalveFunction.apply(*inputs, self)

    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return grad / 2


class _HalveFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(*inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(*grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class Shift:
    def __init__(self, by=1.0):
        self.by = by

    def __call__(self, *inputs):
        return _ShiftFunction.apply(*inputs, self)

    def forward(self, x):
        return x + self.by

    def backward(self, grad):
        return grad * 3


class _ShiftFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(*inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(*grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


x = torch.tensor([1.0, 2.0], requires_grad=True)
y = x
for name in ("Halve", "Shift"):
    y = globals()[name]()(y)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
