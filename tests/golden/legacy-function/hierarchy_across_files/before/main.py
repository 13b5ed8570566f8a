import json

import torch

from base import Scale


class Steep(Scale):
    def slope(self, x):
        return x * self.peak

    def forward(self, x):
        self.peak = x.max().item()
        return Scale.forward(self, x) + 1


x = torch.tensor([0.5, 2.0], requires_grad=True)
y = Scale(2.0)(x) + Steep(3.0)(x)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
