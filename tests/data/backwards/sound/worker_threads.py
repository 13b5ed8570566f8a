"""Each row is handed to a pool of threads that lives as long as the script, and that a forked process would wait on for
ever. The backward is exact."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import nn

FUNCTION = "PooledSimulator"
POOL = ThreadPoolExecutor(2)


def simulate(row):
    return np.arctan(row), 1 / (1 + row * row)


class PooledSimulator(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        values, slopes = zip(*POOL.map(simulate, x.detach().numpy()))
        ctx.save_for_backward(torch.from_numpy(np.stack(slopes)))
        return torch.from_numpy(np.stack(values))

    @staticmethod
    def backward(ctx, grad):
        (slopes,) = ctx.saved_tensors
        return grad * slopes


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        return self.last(PooledSimulator.apply(self.first(x)))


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
