import torch, torch.nn.functional as F
from torch import nn

net = nn.Linear(4, 4).to(torch.bfloat16)
print(F.dropout(F.silu(torch.ones(6)), 0.5), nn.GELU()(torch.ones(1)))
