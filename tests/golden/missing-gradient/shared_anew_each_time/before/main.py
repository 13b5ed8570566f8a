import torch
from torch import nn

local, shared = nn.Linear(1, 1), nn.Linear(1, 1)
optimizer = torch.optim.SGD(shared.parameters(), 0.1)
for turn in range(2):
    local.zero_grad()
    local(torch.ones(1)).sum().backward()
    for own, common in zip(local.parameters(), shared.parameters()):
        common._grad = own.grad
    optimizer.step()
assert shared.bias.grad.item() == 1
