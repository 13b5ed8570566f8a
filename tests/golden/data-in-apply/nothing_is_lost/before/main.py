from dataclasses import dataclass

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


class Masked(Function):
    @staticmethod
    def forward(ctx, x, mask):
        ctx.save_for_backward(mask)
        return x * mask

    @staticmethod
    def backward(ctx, grad):
        mask, = ctx.saved_tensors
        return grad * mask, None


class Clip(Function):
    @staticmethod
    def forward(ctx, x):
        x.clamp_(-1, 1)
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


class Sign(Function):
    @staticmethod
    def forward(ctx, x):
        return x.sign()

    @staticmethod
    def backward(ctx, grad):
        raise NotImplementedError


@dataclass
class Batch:
    data: torch.Tensor


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(2))

    def forward(self, x):
        return x * self.scale

    def exported(self):
        return Round.apply(self.scale.data)


weight = torch.tensor([1.2, 2.7], requires_grad=True)
x = torch.tensor([1.2, 2.7], requires_grad=True)
noise = torch.randn(2)
weight.data = Round.apply(weight.data)
levels = Round.apply(weight.data).numpy()
print(Round.apply(weight.data).tolist())
with torch.no_grad():
    shown = Round.apply(weight.data)
y = Masked.apply(x, weight.data) + Clip.apply(weight.data) + Sign.apply(weight.data) + Round.apply(noise.data)
(y + Round.apply(Batch(x).data)).sum().backward()
