import json

import torch
from torch.autograd import Function


class Halve(Function):
    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return grad / 2


class Shift(Function):
    def __init__(self, by=1.0):
        self.by = by

    def forward(self, x):
        return x + self.by

    def backward(self, grad):
        return grad * 3


x = torch.tensor([1.0, 2.0], requires_grad=True)
y = x
for name in ("Halve", "Shift"):
    y = globals()[name]()(y)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
