import torch
from torch import nn
from torch.autograd import Function
class Mark(Function):
    @staticmethod
    def forward(ctx, v):
        return v
    @staticmethod
    def backward(ctx, g):
        return g
w = nn.Parameter(torch.ones(2))
print(Mark.apply(w.grad), Mark.apply(w).tolist())
