import torch
from torch import nn


class Table(nn.Module):
    def __init__(self, shape):
        super().__init__()
        self.rows = nn.Parameter(torch.zeros(*shape))
        self.rows[1].data[0] = 1.0
