import torch
from torch import nn
class M(nn.Module):
    def __init__(self):
        super().__init__()
        self.e = nn.Embedding.from_pretrained(torch.ones(2, 2))
    def forward(self, x):
        self.e.weight[0] = 0
        return self.e.weight.sum() * x
print(M()(1).item())
