import torch
import math


def grids(x, last, step):
    return [
        torch.arange(1.0, 11),
        torch.arange(0, len(x)).long(),
        torch.arange(len(x), -1, -1, dtype=torch.get_default_dtype()),
        torch.arange(0.0, math.floor(last) + 1),
        torch.arange(-1.0, 1.25, 0.5),
        torch.range(0, 1, step),
    ]
