import torch
from torch.autograd import Function
class Id(Function):
    @staticmethod
    def forward(x):
        return x * 1
    @staticmethod
    def setup_context(ctx, inputs, output):
        pass
    @staticmethod
    def backward(ctx, g):
        return g
print(Id.apply(torch.tensor([1, 2, 3]) / 2).tolist())
