import torch
from torch import nn
from torch.autograd import Function
class Id(Function):
    @staticmethod
    def forward(ctx, v):
        return v
    @staticmethod
    def backward(ctx, g):
        return g
class Tap(nn.Module):
    def forward(self, x):
        return Id.apply(x)
print(nn.Sequential(nn.GRU(1, 1), Tap())(torch.ones(1, 1, 1))[0].tolist())
