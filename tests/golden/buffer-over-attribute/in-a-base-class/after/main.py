import torch
from torch import nn


class Base(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mask", None)
        self.register_buffer("count", None)
        self.count = None


class Pruned(Base):
    def __init__(self):
        super().__init__()
        self.register_buffer("mask", torch.ones(2))
        self.register_buffer("count", torch.ones(1))
