import torch
from torch import nn
opt = torch.optim.SGD([nn.Parameter(torch.ones(1))], 0.1)
opt.zero_grad(set_to_none=True)
a, b = torch.meshgrid(torch.arange(2), torch.arange(2), indexing="ij")
print((torch.tensor([1, 2, 3]) / 2).tolist())
