import torch
from torch.autograd import Function


class Scale(Function):
    @staticmethod
    def forward(ctx, x: torch.Tensor, factor: torch.Tensor):
        ctx.save_for_backward(x, factor)
        return x * factor

    @staticmethod
    def backward(ctx, grad):
        x, factor = ctx.saved_tensors
        return grad * factor, None


class Layer(torch.nn.Module):
    def __init__(self, learns):
        super().__init__()
        self.factor = torch.nn.Parameter(torch.ones(1)) if learns else 2.0

    def forward(self, x):
        return Scale.apply(x, self.factor)
