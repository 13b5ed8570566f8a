import torch
from torch.autograd import Function


class Identity(Function):
    """Takes a Variable."""


noise = torch.randn(2) + torch.ones(2)
