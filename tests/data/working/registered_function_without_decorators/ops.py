import torch
from torch.autograd import Function
REGISTRY = {}
def register(cls):
    REGISTRY[cls.__name__.lower()] = cls
    return cls
@register
class Sign(Function):
    @staticmethod
    def forward(ctx, x, width=1.0):
        ctx.save_for_backward(x)
        ctx.width = width
        return x.sign()
    @staticmethod
    def backward(ctx, g):
        x, = ctx.saved_tensors
        return g * (x.abs() < ctx.width), None
@register
class Round(Function):
    def forward(self, x):
        self.scale = 0.5
        return x.round()
    def backward(self, g):
        return g * self.scale
