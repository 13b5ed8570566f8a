import torch
from torch import nn


class Layer(nn.Module):
    def __init__(self, kind):
        super().__init__()
        self.linear, self.activation = nn.Linear(2, 2), nn.ReLU() if kind == "relu" else nn.ELU()

    def forward(self, x):
        y = self.activation(self.linear(x))
        y += x
        return y


Layer("relu")(torch.ones(1, 2)).sum().backward()
