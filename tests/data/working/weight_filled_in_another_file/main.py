import torch
from torch import nn
from torch.autograd import Function
from shard import gather_all
class Id(Function):
    @staticmethod
    def forward(ctx, x):
        return x
    @staticmethod
    def backward(ctx, g):
        return g
class L(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(2))
    def forward(self, x):
        w = Id.apply(self.w)
        gather_all(self)
        return (w * x).sum()
print(L()(torch.ones(2)).item())
