import torch
from torch import nn
from torch.autograd import Function


class Reverse(Function):
    @staticmethod
    def forward(ctx, x):
        return x.view_as(x).clone()

    @staticmethod
    def backward(ctx, grad):
        return -grad


class Barrier(Function):
    @staticmethod
    def forward(ctx, *tensors):
        return tuple(each.clone() if torch.is_tensor(each) else each for each in tensors)

    @staticmethod
    def backward(ctx, *grads):
        return grads


class Masked(Function):
    @staticmethod
    def forward(ctx, x, mask=None):
        return x * 2, mask.clone() if torch.is_tensor(mask) else mask

    @staticmethod
    def backward(ctx, grad, grad_mask):
        return grad * 2, grad_mask


class Shared(Function):
    @staticmethod
    def forward(ctx, x):
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad
