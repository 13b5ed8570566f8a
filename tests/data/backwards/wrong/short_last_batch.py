"""The backward divides by the configured batch size, which is wrong only for the short last batch."""

import torch
from torch import nn

FUNCTION = "PseudoHuber"
BATCH_SIZE = 8


class PseudoHuber(torch.autograd.Function):
    @staticmethod
    def forward(ctx, prediction, target):
        gap = prediction - target
        ctx.save_for_backward(gap)
        return ((1 + gap.square()).sqrt() - 1).sum() / len(gap)

    @staticmethod
    def backward(ctx, grad):
        (gap,) = ctx.saved_tensors
        return grad * gap * (1 + gap.square()).rsqrt() / BATCH_SIZE, None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        return self.last(self.first(x).tanh())


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
inputs, targets = torch.randn(19, 4), torch.randn(19, 2)
for x, y in zip(inputs.split(BATCH_SIZE), targets.split(BATCH_SIZE)):
    loss = PseudoHuber.apply(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
