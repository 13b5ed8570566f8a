import json

import torch
from torch.autograd import Function


class Damp(Function):
    def __init__(self, rate, shift=1.0):
        self.rate, self.shift = rate, float(shift)

    def forward(self, x):
        return x + self.shift

    def backward(self, grad):
        return grad * self.rate


class Sign(Function):
    def forward(self, x):
        return x.sign()

    def backward(self, grad):
        return grad


class Net(torch.nn.Module):
    def __init__(self, rate, binary):
        super(Net, self).__init__()
        self.rate = rate
        self.damp = Damp(rate * 2, shift=2)
        self.act = Sign() if binary else torch.nn.Tanh()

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
