import torch
from torch import nn

steps = nn.Parameter(torch.full((3,), 1), requires_grad=False)
counts = torch.full((3,), 2).requires_grad_(False)
