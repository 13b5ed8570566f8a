import torch
from torch import nn
from torch.autograd import Function


class Shift(Function):
    @staticmethod
    def forward(ctx, x):
        out = (x * 2).view(-1, 2)
        out = (out + torch.ones(2, dtype=torch.float64)).to(out.dtype)
        out = out.sub(x.double().mean(0)).to(out.dtype)
        out = out * 2
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad
