import torch
from torch import nn
from util import freeze
emb = nn.Embedding(3, 2); freeze(emb)
v = torch.ones(2, requires_grad=True)
emb.weight[1] = v * 2
emb(torch.tensor([1])).sum().backward(); print(v.grad.tolist())
