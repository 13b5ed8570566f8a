import torch

loss = torch.zeros(1)
loss += torch.ones(3).sum()
total = 0
for _ in range(3):
    total += torch.ones(1)
