import torch
from torch import nn


def share(local, shared):
    for own, common in zip(local.parameters(), shared.parameters()):
        if common.grad is not None:
            return
        common._grad = own.grad


local, shared = nn.Linear(1, 1), nn.Linear(1, 1)
optimizer = torch.optim.SGD(shared.parameters(), 0.1)
for turn in range(2):
    optimizer.zero_grad(set_to_none=False)
    local(torch.ones(1)).sum().backward()
    share(local, shared)
    optimizer.step()
assert shared.bias.grad.item() == 1
