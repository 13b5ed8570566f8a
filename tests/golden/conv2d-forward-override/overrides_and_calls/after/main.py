import torch
import torch.nn.functional as F
from torch import nn


class Doubled(nn.Conv2d):
    def _conv_forward(self, input, weight, bias_):
        bias = self.bias
        return F.conv2d(input, 2 * weight, bias)


class Masked(nn.Conv2d):
    def forward(self, x):
        return self._conv_forward(x, weight=4 * self.weight, bias=self.bias)


class Short(nn.Conv2d):
    def _conv_forward(self, input, weight, bias=None):
        return super()._conv_forward(input, 5 * weight, self.bias)


def build(cls):
    layer = cls(1, 1, 1)
    nn.init.ones_(layer.weight)
    nn.init.constant_(layer.bias, 0.5)
    return layer


print([build(cls)(torch.ones(1, 1, 1, 1)).item() for cls in (Doubled, Masked, Short)])
