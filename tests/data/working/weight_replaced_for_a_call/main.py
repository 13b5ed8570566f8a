import torch
from torch import nn
class M(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.ones(2))
    def forward(self, x):
        self.w.mul_(x)
        return self.w.sum()
base = torch.ones(2, requires_grad=True)
torch.func.functional_call(M(), {"w": base * 1}, 3.0).backward(); print(base.grad.tolist())
