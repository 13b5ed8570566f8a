import torch
from torch import nn


class N(nn.Module):
    def __init__(s):
        super(N, s).__init__()
        s.ls = nn.ModuleList([nn.Sequential(nn.Linear(2, 2), nn.ReLU()) for _ in range(2)])

    def forward(s, x):
        for l in s.ls:
            y = l(x)
            y = y + x
            x = y
        return x


N()(torch.ones(1, 2)).sum().backward()
print("done")
