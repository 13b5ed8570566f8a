import torch
from torch import nn


def shift(tensor):
    tensor.add_(1)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(2, 2)

    def forward(self, x):
        levels = [torch.relu(self.linear(x)), self.linear(x)]
        levels[0] = levels[0] + 1
        levels[1] += 1
        with torch.no_grad():
            shift(torch.relu(self.linear(x)))
        return levels[0] + levels[1]


Net()(torch.ones(1, 2)).sum().backward()
