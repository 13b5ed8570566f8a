import torch
from torch import nn

from ops import Both, Exp


def residual(x):
    out = Exp.apply(x)
    out += x
    return out


def pair(x):
    saved, fresh = Both.apply(x)
    saved[0] = 0
    fresh += 1
    return saved * fresh


def logged(x, history):
    out = Exp.apply(x)
    history.append(out)
    out *= 2
    return out


class Coupling(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Linear(2, 2)

    def forward(self, x):
        left, right = x.chunk(2, 1)
        right += self.net(left)
        return torch.cat([left, right], 1)


class Gates(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Linear(2, 4)

    def forward(self, x):
        gates = self.net(x)
        keep, forget = gates.split(2, dim=1)
        forget += 1
        return gates
