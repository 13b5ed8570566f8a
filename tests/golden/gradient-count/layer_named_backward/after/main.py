import torch
from torch.autograd import Function
class Scale(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        return x * k
    @staticmethod
    def backward(ctx, g):
        return g * ctx.k, None
class BiRNN(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.backward = torch.nn.GRU(2, 2)
OPS = {'scale': Scale}
x = torch.ones(2, requires_grad=True)
Scale.apply(x, 2).sum().backward()
print(x.grad)
