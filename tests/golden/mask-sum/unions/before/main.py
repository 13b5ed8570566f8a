import numpy as np
import torch


def union(x, count):
    a, b = torch.gt(x, 0), torch.lt(x, -1)
    array = np.zeros(3) > 0
    return x[a + b], (a + b).gt(0), (a + b).float(), a.long() + b == 2, array + array == 2, (count > 0) + (count > 1) == 2
