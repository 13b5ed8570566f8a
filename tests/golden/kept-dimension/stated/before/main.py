import numpy as np
import torch


def summarize(x, y):
    x = torch.abs(x)
    return x.sum(1), torch.max(x, 1)[1], x.norm(2, 1), x.mean(0).view(-1), x.sum(), torch.max(x, y), np.ones((2, 2)).sum(1)
