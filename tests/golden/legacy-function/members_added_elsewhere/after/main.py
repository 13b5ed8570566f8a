import json

import torch
from torch.autograd import Function


class Pointwise:
    def __call__(self, *inputs):
        return _PointwiseFunction.apply(*inputs, self)

    def forward(self, ctx, x):
        ctx.save_for_backward(x)
        return self.value(x)

    def backward(self, ctx, grad):
        return grad * self.slope(ctx.saved_tensors[0])


class _PointwiseFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(ctx, *inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(ctx, *grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class Cube(Pointwise):
    def value(self, x):
        return x**3

    def slope(self, x):
        return 3 * x**2


class Reverse:
    def __call__(self, *inputs):
        return _ReverseFunction.apply(*inputs, self)

    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return -grad * self.scale


class _ReverseFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(*inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(*grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


Reverse.scale = 0.25
x = torch.tensor([1.0, 2.0], requires_grad=True)
Reverse()(Cube()(x)).sum().backward()
print(json.dumps(x.grad.tolist()))
