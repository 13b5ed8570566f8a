import torch
from torch import nn
import torch.nn.functional as F
from torch.autograd import Function
class Pre(Function):
    @staticmethod
    def forward(ctx, w):
        return w
    @staticmethod
    def backward(ctx, g):
        return g
class M(nn.Module):
    def __init__(self):
        super().__init__()
        self.lin = nn.Linear(2, 1)
    def load(self):
        for p in self.parameters():
            nn.init.ones_(p.data)
    def forward(self, x):
        ws = [Pre.apply(p) for p in self.lin.parameters()]
        self.load()
        return F.linear(x, *ws)
print(M()(torch.ones(2)).tolist())
