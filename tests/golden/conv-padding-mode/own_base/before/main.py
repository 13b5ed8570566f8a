from torch import nn


class _ConvNd(nn.Module):
    def __init__(self, *settings):
        super().__init__()


class Pointwise(_ConvNd):
    def __init__(self, n):
        super().__init__(n, n, (1,), (1,), (0,), (1,), False, (0,), 1, True)
