import torch
from torch import nn


class R(nn.Module):
    def __init__(s):
        super(R, s).__init__()
        s.body = nn.Sequential(*[nn.Linear(2, 2), nn.ReLU(True)])

    def branch(s, x):
        return s.body(x)

    def forward(s, x):
        o = s.branch(x)
        o = o + x
        return o


R()(torch.ones(1, 2)).sum().backward()
print("done")
