import torch
from torch import nn
from torch.autograd import Function
class Post(Function):
    @staticmethod
    def forward(ctx, w):
        return w
    @staticmethod
    def backward(ctx, g):
        return g
class L(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(2))
        self.flat = self.w.data.view(-1)
    def fill(self):
        self.flat.copy_(torch.tensor([1., 2.]))
    def forward(self, x):
        w = Post.apply(self.w)
        self.fill()
        return (w * x).sum()
print(L()(torch.ones(2)).item())
