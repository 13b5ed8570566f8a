import torch
from torch import nn


def dense():
    return nn.Sequential(nn.Linear(2, 2), nn.ReLU())


class Stack(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(2, 2), nn.ReLU())


class Block(nn.Module):
    def __init__(self, activation=torch.relu):
        super().__init__()
        self.linear, self.activation = nn.Linear(2, 2), activation

    def forward(self, x):
        return self.activation(self.linear(x))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.blocks = dense(), Stack(), nn.ModuleList([Block()])

    def forward(self, x):
        y = self.first(x)
        y += x
        z = self.second(y)
        z += y
        for block in self.blocks:
            z = block(z)
            z += 1
        return z


Net()(torch.ones(1, 2)).sum().backward()
