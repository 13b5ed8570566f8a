import torch
from torch import nn
from torch.autograd import Function


class Attached(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()


def backward(ctx, grad):
    return grad


Attached.backward = staticmethod(backward)
