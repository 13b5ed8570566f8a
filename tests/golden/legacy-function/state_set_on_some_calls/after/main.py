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


class Rescale(_CallableFunction):
    def __init__(self):
        self.scale = None

    def forward(self, ctx, x):
        ctx.scale = self.scale
        if x.numel() > 1:
            ctx.scale = x.abs().max().item()
            self.scale = ctx.scale
        return x * 1.0

    def backward(self, ctx, grad):
        return grad if ctx.scale is None else grad / ctx.scale


op = Rescale()
grads = []
for values in ([1.0, 4.0], [2.0]):
    x = torch.tensor(values, requires_grad=True)
    op(x).sum().backward()
    grads.append(x.grad.tolist())
print(json.dumps(grads))
