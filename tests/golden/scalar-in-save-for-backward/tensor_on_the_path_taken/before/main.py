import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, factor: torch.Tensor):
        ctx.save_for_backward(factor)
        return x * factor

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0], None


def balance(x, low, high):
    below = (low - torch.mean(x)).clamp(min=0) if low else 0.0
    above = (torch.mean(x) - high).clamp(min=0) if high else 0.0
    return Scale.apply(x, below - above) if low or high else x
