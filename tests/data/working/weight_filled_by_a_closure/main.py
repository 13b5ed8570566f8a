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
def run(w, gather):
    v = Tie.apply(w)
    gather()
    return v.sum()
w = nn.Parameter(torch.zeros(2))
print(run(w, lambda: w.data.fill_(2)).item())
