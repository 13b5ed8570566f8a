import torch.nn.functional as F
from torch import nn


class Own(nn.Conv2d):
    def forward(self, x):
        return self.conv2d_forward(x, self.weight.sign())

    def conv2d_forward(self, input, weight):
        return F.conv2d(input, weight)


class Both(nn.Conv2d):
    def conv2d_forward(self, input, weight):
        return F.conv2d(input, weight.sign())

    def _conv_forward(self, input, weight, bias):
        return self.conv2d_forward(input, weight)


class Plain(nn.Module):
    def conv2d_forward(self, input, weight):
        return F.conv2d(input, weight)
