"""The forward moves pixels into channels with a permutation, and the backward only reshapes."""

import torch
from torch import nn

FUNCTION = "SpaceToDepth"


class SpaceToDepth(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.shape = batch, channels, height, width = x.shape
        tiles = x.reshape(batch, channels, height // 2, 2, width // 2, 2)
        return tiles.permute(0, 3, 5, 1, 2, 4).reshape(batch, 4 * channels, height // 2, width // 2)

    @staticmethod
    def backward(ctx, grad):
        return grad.reshape(ctx.shape)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Conv2d(1, 2, 3), nn.Linear(32, 2)

    def forward(self, x):
        return self.last(SpaceToDepth.apply(self.first(x)).flatten(1))


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(8, 1, 6, 6), torch.randn(8, 2)
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
