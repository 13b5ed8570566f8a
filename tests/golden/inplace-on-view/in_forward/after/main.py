import torch
from torch import nn
from torch.autograd import Function


def project(x, weight):
    out = x.mm(weight).t()
    out = out * 2
    return out


class Conv(Function):
    @staticmethod
    def forward(ctx, x, weight, bias):
        out = weight.mm(x).view(1, -1, 2)
        if bias is not None:
            out = out + bias.view(-1, 1)  # per channel
        out = out.mul(0.5).clamp(min=0)
        out = out - (1 - 0.5)
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad, None, None


class Helped(Function):
    @staticmethod
    def forward(ctx, x, weight):
        return project(x, weight)

    @staticmethod
    def backward(ctx, grad):
        return grad, None


class Kernel(Function):
    @staticmethod
    def forward(ctx, x, kernel):
        out = kernel(x)
        out = out + x
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad, None
