import torch
from torch import nn


def shift(tensor):
    tensor.add_(1)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(2, 2)

    def forward(self, x):
        levels = [torch.relu(self.linear(x)).clone() for _ in range(2)]
        levels[0] += levels[1]
        top = torch.relu(self.linear(levels[0])).clone()
        shift(top)
        return top


Net()(torch.ones(1, 2)).sum().backward()
