from parts import Masked, clip
from torch.autograd import Function


def halve(ctx, grad):
    return grad.div_(2)


class Halve(Function):
    backward = staticmethod(halve)


class Clip(Function):
    backward = staticmethod(clip)


class Mask(Masked, Function):
    @staticmethod
    def forward(ctx, x):
        return x * 1.0
