import torch
from torch import nn
from torch.autograd import Function


class Fresh(Function):
    @staticmethod
    def forward(ctx, x, bias):
        out = x * 2
        out += bias
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, grad


class Running(Function):
    @staticmethod
    def forward(ctx, x, mean):
        flat = mean.view(-1)
        flat += x.mean()
        ctx.mark_non_differentiable(flat)
        return x - mean, flat

    @staticmethod
    def backward(ctx, grad, _):
        return grad, None


class Saved(Function):
    @staticmethod
    def forward(ctx, x):
        out = x.clone().view(-1)
        ctx.save_for_backward(out)
        out += 1
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad


class Rows(Function):
    @staticmethod
    def forward(ctx, x):
        out = x.clone()
        for row in out:
            row *= 2
        out[0] += 1
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad


x = torch.ones(2, 2, requires_grad=True)
y = Fresh.apply(x, x)
y += 1
with torch.no_grad():
    for row in x.unbind(0):
        row *= 2
head, tail = "a b".split()
head += tail
loss = Saved.apply(x)
loss.backward(torch.ones(4))
loss /= 2
