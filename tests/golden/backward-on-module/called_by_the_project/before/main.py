import torch
from torch import nn
from torch.autograd import Function


class Trainer(nn.Module):
    def forward(self, x):
        return x.sum()

    def backward(self, total):
        total.backward()


class Shift(nn.Module):
    def forward(self, x):
        return x + 1

    def backward(self, z):
        return z - 1


class Hooked(nn.Module):
    def forward(self, x):
        x.register_hook(self.backward)
        return x

    def backward(self, grad):
        return -grad


def invert(layers, z):
    for layer in reversed(layers):
        z = layer.backward(z)
    return z
