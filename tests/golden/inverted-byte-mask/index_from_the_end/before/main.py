import torch


def padded(length):
    mask = torch.ByteTensor(length).zero_()
    return torch.ones(length), mask


def from_the_end(items, i):
    return items[~i]
