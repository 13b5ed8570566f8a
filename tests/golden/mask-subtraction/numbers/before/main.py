import numpy as np
import torch


def blend(x, gate, count):
    mask = torch.gt(x, 0)
    pixels = torch.ByteTensor([1, 0])
    array = np.zeros(3) > 0
    return 1 - mask.float(), 1 - gate, 1 - pixels, 1 - array, 1 - (count > 0), mask.sum() - 1, -mask.long()
