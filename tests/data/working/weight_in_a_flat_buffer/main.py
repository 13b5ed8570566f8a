import torch
from torch import nn
from torch.autograd import Function
class Tie(Function):
    @staticmethod
    def forward(ctx, w):
        return w
    @staticmethod
    def backward(ctx, g):
        return g
class L(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(2)); self.flat = torch.zeros(4)
        self.w.data = self.flat[:2]
    def forward(self, x):
        w = Tie.apply(self.w)
        self.flat.fill_(2)
        return (w * x).sum()
print(L()(torch.ones(2)).item())
