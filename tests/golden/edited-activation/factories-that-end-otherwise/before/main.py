import torch
from torch import nn


def dense():
    layers = [nn.Linear(2, 2), nn.ReLU()]
    layers += [nn.Linear(2, 2)]
    return nn.Sequential(*layers)


class Stack(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(2, 2), nn.ReLU())
        self.add_module("last", nn.Linear(2, 2))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = dense(), Stack()

    def forward(self, x):
        y = self.first(x)
        y += x
        z = self.second(y)
        z += y
        return z


Net()(torch.ones(1, 2)).sum().backward()
