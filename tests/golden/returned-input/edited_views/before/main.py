import torch
from torch import nn

from ops import Barrier, Masked, Reverse, Shared


class Reversal(nn.Module):
    def forward(self, x):
        return Reverse.apply(x)


critic = nn.Sequential(Reversal(), nn.Dropout(0.1), nn.ReLU(inplace=True))
x = torch.ones(2, 2, requires_grad=True)
a, b = Barrier.apply(x * 2, x * 3)
b.relu_()
Masked.apply(x)
y, mask = Masked.apply(x, x * 2)
mask[0] = 0

# One caller counts through the result, so only the other gets a copy.
counts = torch.zeros(2)
Shared.apply(counts).add_(1)
print(counts, Shared.apply(x * 2).relu_())
