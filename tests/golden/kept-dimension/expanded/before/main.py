import torch


def normalize(x):
    norm = x.pow(2).sum(1).sqrt() + 1e-10
    return x / norm.expand_as(x)


def shift(x):
    top, _ = torch.max(x, 1)
    return x - top.expand(x.size())
