import torch


def grids(x, last, step):
    return [
        torch.range(1, 10),
        torch.range(0, len(x) - 1).long(),
        torch.range(len(x), 0, -1),
        torch.range(0, last),
        torch.range(-1, 1, 0.5),
        torch.range(0, 1, step),
    ]
