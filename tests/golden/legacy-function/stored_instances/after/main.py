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


class Damp(_CallableFunction):
    def __init__(self, rate, shift=1.0):
        self.rate, self.shift = rate, float(shift)

    def forward(self, ctx, x):
        return x + self.shift

    def backward(self, ctx, grad):
        return grad * self.rate


class Sign(Function):
    @staticmethod
    def forward(ctx, x):
        return x.sign()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Net(torch.nn.Module):
    def __init__(self, rate, binary):
        super(Net, self).__init__()
        self.rate = rate
        self.damp = Damp(rate * 2, shift=2)
        self.act = Sign.apply if binary else torch.nn.Tanh()

    def forward(self, x, rate):
        once = Damp(self.rate)
        x = once(x)
        early = Damp(rate)
        rate = 100.0
        return self.act(self.damp(early(x)))


results = []
for binary in (True, False):
    x = torch.tensor([-5.0, -3.5], requires_grad=True)
    y = Net(0.5, binary)(x, 0.3)
    y.sum().backward()
    results.append([y.tolist(), x.grad.tolist()])
print(json.dumps(results))
