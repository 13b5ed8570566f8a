import json

import torch
from torch.autograd import Function


class Affine(Function):
    floor = 0.5

    def __init__(self, gain=2.0, metadata_scale=1.0):
        self.gain = gain * metadata_scale

    def scaled(self, x):
        return self.clipped(x) * self.gain

    def clipped(self, x):
        return x.clamp(min=Affine.floor)

    def forward(self, x, bias=None):
        self.count = 1 if bias is None else 2
        return self.scaled(x) + (self.floor if bias is None else bias)

    def backward(self, grad):
        grads = (self.scaled(grad) if self.needs_input_grad[0] else None,)
        if self.count == 2:
            grads += (grad if self.needs_input_grad[-1] else None,)
        return grads


x = torch.tensor([1.0, 2.0], requires_grad=True)
bias = torch.tensor([0.5, -0.5], requires_grad=True)
y = Affine()(x) * Affine(3.0)(x, bias)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist(), bias.grad.tolist()]))
