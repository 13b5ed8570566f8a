import torch
from torch import nn
from torch.autograd import Function


class Round(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Flip(Function):
    def forward(self, x):
        return x * 1

    def backward(self, grad):
        return -grad
