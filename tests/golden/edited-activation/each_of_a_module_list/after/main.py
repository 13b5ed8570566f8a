import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)])

    def forward(self, x):
        for layer in self.layers:
            h = layer(x)
            h = h + 1
            x = h
        return h


Net()(torch.ones(2)).sum().backward()
print("done")
