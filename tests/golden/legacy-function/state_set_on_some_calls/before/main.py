import json

import torch
from torch.autograd import Function


class Rescale(Function):
    def __init__(self):
        self.scale = None

    def forward(self, x):
        if x.numel() > 1:
            self.scale = x.abs().max().item()
        return x * 1.0

    def backward(self, grad):
        return grad if self.scale is None else grad / self.scale


op = Rescale()
grads = []
for values in ([1.0, 4.0], [2.0]):
    x = torch.tensor(values, requires_grad=True)
    op(x).sum().backward()
    grads.append(x.grad.tolist())
print(json.dumps(grads))
