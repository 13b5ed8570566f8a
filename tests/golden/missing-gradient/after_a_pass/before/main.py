import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


model, other = nn.Linear(2, 1), nn.Linear(2, 1)
other(x).sum().backward()
model.zero_grad()
other.bias.grad.mul_(2)
for parameter in model.parameters():
    if parameter.grad is not None:
        parameter.grad.mul_(2)
model(x).sum().backward()
model.bias.grad.clamp_(-1, 1)
model.zero_grad()
model.bias.grad = torch.ones(1)
model.bias.grad.mul_(2)
x.grad.zero_()
