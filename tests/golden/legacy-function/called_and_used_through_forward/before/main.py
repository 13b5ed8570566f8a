import json

import torch
from torch.autograd import Function


class Square(Function):
    def forward(self, x):
        self.save_for_backward(x)
        return x * x

    def backward(self, grad):
        return grad * 10 * self.saved_tensors[0]


x = torch.tensor([1.0, 2.0], requires_grad=True)
y = Square()(x) + Square().forward(x)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
