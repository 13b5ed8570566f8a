import torch, numpy as np
from torch import nn
def split(data, parts):
    size = len(data) / parts
    bounds = [round(size * i) for i in range(parts + 1)]
    return [data[a:b] for a, b in zip(bounds, bounds[1:])]
class Attn(nn.Module):
    def __init__(self, dim, heads):
        super().__init__()
        self.head_dim = dim / heads
        self.scale = self.head_dim ** -0.5
        self.head_dim = int(self.head_dim)
        self.fc = nn.Linear(dim, self.head_dim)
    def forward(self, x):
        return self.fc(x) * self.scale
def window(n, hop):
    half = n / 2
    if half.is_integer():
        return torch.ones(int(half))
    return torch.arange(half) / half
torch.manual_seed(0)
m = Attn(7, 2)
for part in split(torch.randn(7, 7), 3):
    m(part).sum().backward(); print(len(part), m.fc.bias.grad)
lr = {0.5: "half", 0: "zero", 1: "full"}
print(window(5, 1), window(4, 1), lr[1 / 2])
