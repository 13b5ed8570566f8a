import matplotlib.pyplot as plt
import numpy as np
import torch

w = torch.ones(2, requires_grad=True)
losses, numbers = [], []
for step in range(3):
    loss = (w * step).sum()
    losses.append(loss)
    numbers.append(loss.detach())
sum(losses).backward()
print(torch.stack(losses).mean(), np.array(losses), np.mean(numbers))
plt.plot([value.detach() for value in losses])


def evaluate(x):
    return np.mean([(w * x).sum()])
