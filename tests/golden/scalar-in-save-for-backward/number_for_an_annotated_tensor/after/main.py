import torch
from torch.autograd import Function


def _save_values_for_backward(ctx, *values):
    """Like `ctx.save_for_backward`, for values that need not be tensors."""
    ctx.non_tensors = {i: value for i, value in enumerate(values) if not torch.is_tensor(value)}
    ctx.save_for_backward(*[value if torch.is_tensor(value) else None for value in values])


def _saved_values(ctx):
    return tuple(ctx.non_tensors.get(i, tensor) for i, tensor in enumerate(ctx.saved_tensors))


class Scale(Function):
    @staticmethod
    def forward(ctx, x: torch.Tensor, factor: torch.Tensor):
        _save_values_for_backward(ctx, x, factor)
        return x * factor

    @staticmethod
    def backward(ctx, grad):
        x, factor = _saved_values(ctx)
        return grad * factor, None


class Layer(torch.nn.Module):
    def __init__(self, learns):
        super().__init__()
        self.factor = torch.nn.Parameter(torch.ones(1)) if learns else 2.0

    def forward(self, x):
        return Scale.apply(x, self.factor)
