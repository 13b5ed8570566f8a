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
att = nn.MultiheadAttention(2, 1); x = torch.ones(1, 1, 2)
out, weights = att(x, x, x, need_weights=False)
print(Mark.apply(out).tolist(), Mark.apply(weights))
