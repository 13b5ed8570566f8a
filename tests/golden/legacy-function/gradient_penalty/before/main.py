import json

import torch
from torch.autograd import Function


class Exp(Function):
    def forward(self, x):
        self.result = x.exp()
        return self.result.clone()

    def backward(self, grad):
        return grad * self.result


x = torch.tensor([0.5, 1.0], requires_grad=True)
slope, = torch.autograd.grad((Exp()(x) + x ** 3).sum(), x, create_graph=True)
slope.sum().backward()
print(json.dumps([slope.tolist(), x.grad.tolist()]))
