import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        layers = []
        for _ in range(2):
            layers.append(nn.Linear(2, 2))
            layers.append(nn.ReLU())
        layers.pop()
        self.layers = nn.ModuleList(layers)

    def forward(self, x):
        h = x
        for l in self.layers:
            h = l(h)
        h += x
        return h


n = Net()
n(torch.ones(1, 2)).sum().backward()
print(n.layers[0].bias.grad)
