import torch
from torch import nn
from torch.autograd import Function
class I(Function):
    @staticmethod
    def forward(ctx, w): return w
    @staticmethod
    def backward(ctx, g): return g
class L(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(2))
    def prepare(self): self.live = I.apply(self.w)
    def forward(self, x): return (self.live * x).sum()
l = L(); l.prepare(); l.w.detach().numpy()[:] = 2; print(l(torch.ones(2)).item())
