import functools

from torch import nn


class Focal(nn.CrossEntropyLoss):
    def __init__(self, size_average=True):
        super().__init__()
        self.size_average = size_average

    def forward(self, losses):
        total = functools.reduce(max, losses)
        return total / len(losses) if self.size_average else total
