import numpy as np
import torch


def as_tensor(image):
    return torch.FloatTensor(image / 255)


def blank():
    pixels = np.zeros(3, dtype=np.uint8) / 255
    return torch.Tensor(pixels)


def like(weights, total):
    return torch.zeros(2).new(weights / total)


def to_pixels(points, scale, width, height):
    return points / scale * [width, height]


def shuffled(values):
    return np.random.permutation(values / 2)


def normalizer(strength):
    return torch.nn.LocalResponseNorm(3, k=strength / 2)


def offsets(width):
    return np.arange(width / 2)
