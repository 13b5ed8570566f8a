import torch
from torch import nn
from torch.autograd import Function


class Shift(Function):
    @staticmethod
    def forward(ctx, x):
        out = (x * 2).view(-1, 2)
        out += torch.ones(2, dtype=torch.float64)
        out.sub_(x.double().mean(0))
        out *= 2
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad
