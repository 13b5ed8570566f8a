import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Unit(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()

    def forward(self, t):
        return self.act(t)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.unit = Unit()
        self.stack = nn.Sequential(nn.Identity(), nn.ReLU())
        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(1e-9, inplace=True))
        self.drop = nn.Dropout(1e-9, True)

    def forward(self, t):
        first = self.unit(t)
        first += t
        second = self.stack(t)
        row = second[0]
        second[0] = 0
        third = F.dropout(F.relu(t), 1e-9, True, inplace=True) + self.drop(t.relu())
        return first + second + row + third + self.head(t)


expected = 4 * x.relu() + x + x.relu() * torch.tensor([[0.0], [1.0]])

assert_close(torch.autograd.grad(Block()(x).sum(), x), torch.autograd.grad(expected.sum(), x))
