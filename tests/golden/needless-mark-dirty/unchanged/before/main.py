import kernels
import torch
from torch import nn
from torch.autograd import Function


class Edited(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        x.view(-1)[0] = 0
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Native(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        kernels.relu(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Pointer(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        kernels.launch(args=[x.data_ptr()])
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Listed(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        kernels.launch(args=[x])
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Hook(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


x = torch.ones(2, 2, requires_grad=True)
hidden = x + 1
Hook.apply(hidden)
hidden.sum().backward()
