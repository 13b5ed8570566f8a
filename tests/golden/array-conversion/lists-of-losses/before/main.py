import matplotlib.pyplot as plt
import numpy as np
import torch

w = torch.ones(2, requires_grad=True)
losses, numbers = [], []
for step in range(3):
    loss = (w * step).sum()
    losses.append(loss)
    numbers.append(loss.detach())
np.sum(losses).backward()
print(np.mean(losses), np.array(losses), np.mean(numbers))
plt.plot(losses)


def evaluate(x):
    return np.mean([(w * x).sum()])
