import torch
from torch import autograd
from torch.autograd import Function, Variable


class Identity(Function):
    """Takes a Variable."""


noise = Variable(torch.randn(2)) + autograd.Variable(torch.ones(2))
