import json

import numpy as np
import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, width, kernel):
        super(Block, self).__init__()
        self.half = (kernel - 1) / 2
        self.conv = nn.Conv1d(1, width, kernel, padding=self.half)

    def forward(self, x):
        return self.conv(x).view(x.size(0), x.size(2) / 2, -1) / 2


def middle(values):
    return len(values) / 2, sum(values) / 2.0


def pyramid(size):
    shapes = []
    while size > 1:
        size /= 2
        shapes.append(np.zeros((size, size / 2 / 2 + 1)).shape)
    return shapes


values = [1, 2, 3, 4, 6]
index, mean = middle(values)
channels = 9
widths = [channels / 2 ** n for n in (1, 2)]
layers = [nn.Linear(width, 1) for width in widths]
print(json.dumps([
    list(Block(channels / 4, 3)(torch.ones(1, 1, 6)).shape),
    [values[index], mean, values[: len(values) / 2], [0] * (channels / 4)],
    pyramid(9),
]))
