import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


def add_noise(net):
    for parameter in net.parameters():
        parameter.grad += 1


model = nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
model(x).sum().backward()
optimizer.zero_grad()
add_noise(model)
model.zero_grad()
assert model.bias.grad.sum() == 0
w = torch.ones(1, requires_grad=True)
for turn in range(2):
    loss = (w * 2).sum()
    w.grad.data.zero_()
    loss.backward()
assert w.grad.item() == 2
