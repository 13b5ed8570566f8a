import torch

x = torch.ones(2, requires_grad=True)
optimizer = torch.optim.SGD([x], 0.1)
for turn in range(2):
    x.sum().backward()
    optimizer.step()
    optimizer.zero_grad(set_to_none=False)
assert x.grad.sum() == 0
