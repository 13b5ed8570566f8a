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
pool = torch.zeros(4)
w = nn.Parameter(pool[:2])
v = Tie.apply(w)
pool.data.add_(1)
print(v.sum().item())
