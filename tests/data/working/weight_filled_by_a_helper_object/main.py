import torch
from torch import nn
from torch.autograd import Function
class Id(Function):
    @staticmethod
    def forward(ctx, x):
        return x
    @staticmethod
    def backward(ctx, g):
        return g
class Shard:
    def __init__(self, p): self.p = p
    def gather(self):
        with torch.no_grad():
            self.p.copy_(torch.tensor([1., 2.]))
    def gather_data(self):
        self.p.data[:] = 5
class L(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(2)); self.s = Shard(self.w)
    def forward(self, x):
        w = Id.apply(self.w)
        self.s.gather_data()
        return (w * x).sum()
print(L()(torch.ones(2)).item())
