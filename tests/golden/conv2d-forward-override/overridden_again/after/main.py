import torch
from torch import nn


class Tripled(nn.Conv2d):
    def conv2d_forward(self, input, weight):
        return nn.Conv2d._conv_forward(self, input, 3 * weight, self.bias)

    def _conv_forward(self, input, weight, bias):
        return self.conv2d_forward(input, weight)


class Shifted(Tripled):
    def forward(self, x):
        return super().forward(x) + 10

    def conv2d_forward(self, input, weight):
        return super().conv2d_forward(input, weight + 1)


layers = [Tripled(1, 1, 1, bias=False), Shifted(1, 1, 1, bias=False)]
for layer in layers:
    nn.init.ones_(layer.weight)
print([layer(torch.ones(1, 1, 1, 1)).item() for layer in layers])
