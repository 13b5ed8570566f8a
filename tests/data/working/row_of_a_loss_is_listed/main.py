import torch
from torch import nn
def run(crit, x):
    loss = crit(x)
    loss.backward()
    return list(loss.data[0])
print(len(run(*[nn.Linear(2, 1), torch.ones(1, 2)])))
