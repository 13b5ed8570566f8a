import torch
from torch import nn
from torch.autograd import Variable


def invert(perm):
    inv = torch.zeros(len(perm)).long()
    inv[perm] = torch.arange(0, len(perm))
    return inv


print(invert(torch.LongTensor([2, 0, 1])))
