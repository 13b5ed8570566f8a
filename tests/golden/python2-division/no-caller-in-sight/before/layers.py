import numpy as np
import torch
from torch import nn


class Masked(nn.Linear):
    def forward(self, x):
        return x


class Binary(nn.Conv2d):
    def __init__(self, *args, **kwargs):
        super(Binary, self).__init__(*args, **kwargs)


class Narrow(nn.Linear):
    def __init__(self, width):
        super(Narrow, self).__init__(width / 2, 1)


class Scaled(nn.Linear):
    def __init__(self, gain):
        nn.Linear.__init__(self, 1, 1)
        self.gain = gain


class Block(nn.Module):
    def __init__(self, width):
        super(Block, self).__init__()
        self.norm = nn.BatchNorm2d(width)


def stack(block, width):
    return block(width / 2)


def conv(**options):
    return nn.Conv2d(1, 1, 3, **options)


def subclasses(a, b, c, d, gain):
    widths = [Masked(a / 2, 1).in_features, Binary(b / 2, 1, 1).in_channels, Narrow(c).in_features]
    return widths + [stack(Block, d).norm.num_features, Scaled(gain / 2).gain]


def containers(a, b, c, d, rate):
    shape = [0, 1]
    shape[0] = a / 2
    sizes = []
    sizes.append(b / 2)
    options = {"width": c / 2, "rate": rate / 2}
    counts = [torch.zeros(shape).numel(), torch.zeros(*sizes).numel(), torch.zeros(options["width"]).numel()]
    return counts + [conv(padding=d / 2).padding[0], options["rate"]]


def silent(a, b, c, d, points):
    bias = torch.Tensor(c / 2)
    share = torch.ones(c).sum().item() * (c / 4)
    pixels = np.array(points) / d * [2, 4]
    return [len(np.arange(a / 2)), int(b / 2 * 2), len(bias), share, int((2 - c) / 2), pixels.tolist()]


def describe(layer):
    print layer
