import torch
from torch import nn
t = nn.MSELoss()
t.register_forward_hook(lambda m, i, o: o.expand(2, 2))
loss = t(torch.ones(2), torch.zeros(2))
print(loss[0].tolist())
