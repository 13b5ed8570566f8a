from torch.autograd import Variable
import torch

SIZES = {list: len, torch.Tensor: lambda x: x.numel()}
LABELS = {Variable: "variable"}


def size(x):
    return SIZES[type(x)](x)
