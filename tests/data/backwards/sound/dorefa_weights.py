"""DoReFa weights: tanh, a scale from the largest weight, and rounding. The backward is that of the unrounded path, with
the scale held fixed."""

import torch
from torch import nn

FUNCTION = "DoReFaWeight"


class DoReFaWeight(torch.autograd.Function):
    @staticmethod
    def forward(ctx, weight, bits):
        squashed = weight.tanh()
        peak, levels = squashed.abs().max(), 2**bits - 1
        ctx.save_for_backward(squashed, peak)
        return 2 * torch.round((squashed / (2 * peak) + 0.5) * levels) / levels - 1

    @staticmethod
    def backward(ctx, grad):
        squashed, peak = ctx.saved_tensors
        return grad * (1 - squashed.square()) / peak, None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        return self.last(nn.functional.linear(x, DoReFaWeight.apply(self.first.weight, 3), self.first.bias).tanh())


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(8, 4), torch.randn(8, 2)
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
