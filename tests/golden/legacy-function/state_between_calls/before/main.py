import json

import torch
from torch.autograd import Function


class Momentum(Function):
    """backward keeps a running mean, and forward fills a list that the constructor made."""

    def __init__(self):
        self.mean = 0.0
        self.seen = []
        self.noise = None

    def remember(self, x):
        self.size = x.numel()
        self.seen.append(x.sum().item())

    def forward(self, x):
        self.remember(x)
        if len(self.seen) % 2:
            self.noise = x * 0.1
        return x * len(self.seen)

    def backward(self, grad):
        self.mean = 0.5 * self.mean + grad / self.size
        return self.mean + self.noise


op = Momentum()
grads = []
for step in range(3):
    x = torch.tensor([1.0, 2.0 + step], requires_grad=True)
    (op(x) ** 2).sum().backward()
    grads.append(x.grad.tolist())
print(json.dumps([grads, op.size]))
