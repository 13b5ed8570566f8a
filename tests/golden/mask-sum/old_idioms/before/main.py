import torch
from torch.autograd import Variable


def weights(x):
    return Variable(torch.gt(x, 0) + torch.gt(x, 1)).float()
