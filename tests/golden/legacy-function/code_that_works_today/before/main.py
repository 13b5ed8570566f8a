import torch
from torch.autograd import Function


class Dice(Function):
    def __init__(self, smooth):
        self.smooth = smooth

    def forward(self, a, b):
        return (a * b).sum() + self.smooth


class Wrapper(Function):
    def __call__(self, x):
        return self.forward(x)

    def forward(self, x):
        return x * 2


class Configured(Function):
    scale = 1.0

    def __init__(self, scale):
        Configured.scale = scale

    @staticmethod
    def forward(self, x):
        return x * Configured.scale

    @staticmethod
    def backward(self, grad):
        return grad * Configured.scale


class Variadic(Function):
    @staticmethod
    def forward(*args):
        return torch.stack(args[1:])


def run(x):
    return Dice(1.0).forward(x, x) + Wrapper()(x) + Configured(2.0).apply(x) + Variadic.apply(x)
