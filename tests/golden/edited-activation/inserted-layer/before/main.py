import torch
from torch import nn


class N(nn.Module):
    def __init__(self, act):
        super().__init__()
        layers = [nn.Linear(2, 2), nn.ReLU()]
        layers.append(nn.Linear(2, 2))
        self.b = nn.Sequential(*layers)
        rev = [nn.Linear(2, 2)]
        rev.insert(0, nn.ReLU())
        self.c = nn.Sequential(*rev)

    def forward(self, x):
        o = self.b(x)
        o += x
        p = self.c(o)
        p += x
        return p


N(0)(torch.ones(2)).sum().backward()
print(1)
