import numpy as np
import torch


def summarize(x, y):
    x = torch.abs(x)
    return x.sum(1, keepdim=True), torch.max(x, 1, keepdim=True)[1], x.norm(2, 1, keepdim=True), x.mean(0).view(-1), x.sum(), torch.max(x, y), np.ones((2, 2)).sum(1)
