import torch

x = torch.ones(2, requires_grad=True)
optimizer = torch.optim.SGD([x], 0.1)
x.sum().backward()
for turn in range(2):
    x.grad.add_(1)
    optimizer.step()
    optimizer.zero_grad()
for turn in range(2):
    x.sum().backward()
    x.grad.add_(1)
    optimizer.step()
    optimizer.zero_grad()
