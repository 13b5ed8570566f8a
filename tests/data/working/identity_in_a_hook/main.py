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
def hook(module, args, output):
    return Mark.apply(output)
g = nn.GRU(1, 1); g.register_forward_hook(hook)
print(g(torch.ones(1, 1, 1))[0].tolist())
