import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        parts = [nn.Linear(2, 2), nn.ReLU()]
        self.layers = nn.ModuleList(parts)

    def forward(self, x):
        h = self.layers[-1](self.layers[0](x))
        h *= 2
        return h


Net()(torch.ones(2)).sum().backward()
print("done")
