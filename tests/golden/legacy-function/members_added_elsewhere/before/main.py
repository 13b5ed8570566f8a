import json

import torch
from torch.autograd import Function


class Pointwise(Function):
    def forward(self, x):
        self.save_for_backward(x)
        return self.value(x)

    def backward(self, grad):
        return grad * self.slope(self.saved_tensors[0])


class Cube(Pointwise):
    def value(self, x):
        return x**3

    def slope(self, x):
        return 3 * x**2


class Reverse(Function):
    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return -grad * self.scale


Reverse.scale = 0.25
x = torch.tensor([1.0, 2.0], requires_grad=True)
Reverse()(Cube()(x)).sum().backward()
print(json.dumps(x.grad.tolist()))
