import torch
from torch import nn
from torch.autograd import Function


def remember(context, x, k):
    context.save_for_backward(k, x)


def slope(context):
    k, x = context.saved_tensors
    return k * x ** (k - 1)


class Power(Function):
    @staticmethod
    def forward(ctx, x, k):
        remember(ctx, x, k)
        return x ** k

    @staticmethod
    def backward(ctx, grad):
        return grad * slope(ctx), None
