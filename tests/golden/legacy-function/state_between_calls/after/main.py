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


class Momentum(_CallableFunction):
    """backward keeps a running mean, and forward fills a list that the constructor made."""

    def __init__(self):
        self.mean = 0.0
        self.seen = []
        self.noise = None

    def remember(self, ctx, x):
        ctx.size = x.numel()
        self.size = ctx.size
        self.seen.append(x.sum().item())

    def forward(self, ctx, x):
        ctx.noise = self.noise
        self.remember(ctx, x)
        if len(self.seen) % 2:
            ctx.noise = x * 0.1
            self.noise = ctx.noise
        return x * len(self.seen)

    def backward(self, ctx, grad):
        self.mean = 0.5 * self.mean + grad / ctx.size
        return self.mean + ctx.noise


op = Momentum()
grads = []
for step in range(3):
    x = torch.tensor([1.0, 2.0 + step], requires_grad=True)
    (op(x) ** 2).sum().backward()
    grads.append(x.grad.tolist())
print(json.dumps([grads, op.size]))
