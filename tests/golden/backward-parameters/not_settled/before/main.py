import torch
from torch import nn
from torch.autograd import Function


class Pair(Function):
    @staticmethod
    def forward(ctx, x):
        return x + 1, x - 1

    @staticmethod
    def backward(ctx, grad):
        return grad


class Extra(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad, depth):
        return grad / depth


class Bare(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * 2

    @staticmethod
    def backward(ctx):
        return ctx.saved_tensors[0]
