import torch
from torch import nn
from torch.autograd import Function


class Copies(Function):
    @staticmethod
    def forward(ctx, x, index):
        ctx.save_for_backward(index)
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        index, = ctx.saved_tensors
        rows = grad[index]
        rows.zero_()
        out = grad.clone()
        out[index] = rows
        grad = grad * 2
        grad += out
        return grad, None


class Tape:
    def backward(self, grad):
        grad *= 2
        return grad
