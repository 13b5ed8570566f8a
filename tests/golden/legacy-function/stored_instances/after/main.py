import json

import torch
from torch.autograd import Function


class Damp(Function):
    @staticmethod
    def forward(ctx, x, rate, shift=1.0):
        ctx.rate, ctx.shift = rate, float(shift)
        return x + ctx.shift

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.rate, None, None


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
        self.damp = lambda x, rate=rate * 2: Damp.apply(x, rate, 2)
        self.act = Sign.apply if binary else torch.nn.Tanh()

    def forward(self, x, rate):
        x = Damp.apply(x, self.rate)
        early = lambda x, rate=rate: Damp.apply(x, rate)
        rate = 100.0
        return self.act(self.damp(early(x)))


results = []
for binary in (True, False):
    x = torch.tensor([-5.0, -3.5], requires_grad=True)
    y = Net(0.5, binary)(x, 0.3)
    y.sum().backward()
    results.append([y.tolist(), x.grad.tolist()])
print(json.dumps(results))
