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


class Pointwise(_CallableFunction):
    def forward(self, ctx, x):
        ctx.save_for_backward(x)
        return self.value(x)

    def backward(self, ctx, grad):
        return grad * self.slope(ctx.saved_tensors[0])


class Cube(Pointwise):
    def value(self, x):
        return x**3

    def slope(self, x):
        return 3 * x**2


class Reverse(_CallableFunction):
    def forward(self, ctx, x):
        return x * 1.0

    def backward(self, ctx, grad):
        return -grad * self.scale


Reverse.scale = 0.25
x = torch.tensor([1.0, 2.0], requires_grad=True)
Reverse()(Cube()(x)).sum().backward()
print(json.dumps(x.grad.tolist()))
