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


class Square(_CallableFunction):
    def forward(self, ctx, x):
        ctx.save_for_backward(x)
        return x * x

    def backward(self, ctx, grad):
        return grad * 10 * ctx.saved_tensors[0]


x = torch.tensor([1.0, 2.0], requires_grad=True)
y = Square()(x) + Square().forward(torch.autograd.function.FunctionCtx(), x)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
