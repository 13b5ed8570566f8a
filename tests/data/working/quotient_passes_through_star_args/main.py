import torch


def scale(value, step):
    return value * torch.linspace(1, 2, 4)[step]


def logged(*args):
    return scale(*args)


def average(first: torch.Tensor, second: torch.Tensor, positions):
    middle = (first + second * torch.tensor(positions)) / 2
    return logged(middle, 1)


print(average(*[torch.full((2,), 0.4)] * 2, [1, 2]).tolist())
