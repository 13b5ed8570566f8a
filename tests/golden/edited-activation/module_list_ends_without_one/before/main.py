import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)])
        self.more = nn.ModuleList([nn.Linear(2, 2), nn.ReLU()])

    def forward(self, x):
        h = x
        for layer in self.layers:
            h = layer(h)
        h += x
        for layer in self.more[:-1]:
            h = layer(h)
        h += x
        return h


Net()(torch.ones(2)).sum().backward()
print("done")
