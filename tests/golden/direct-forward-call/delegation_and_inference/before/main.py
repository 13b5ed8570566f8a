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


def shared(context, x):
    return Round.forward(context, x)


class Half(Round):
    @staticmethod
    def forward(ctx, x):
        return Round.forward(ctx, x) + super(Half, Half).forward(ctx, x) + shared(ctx, x)


class Stub(Function):
    @staticmethod
    def forward(ctx, x):
        return x.sign()

    @staticmethod
    def backward(ctx, grad):
        pass


@torch.no_grad()
def evaluate(x):
    return Round.forward(None, x)


def sign(x):
    return Stub.forward(None, x)
