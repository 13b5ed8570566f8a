import torch
from torch import nn
from torch.autograd import Function
class H(Function):
    @staticmethod
    def forward(ctx, x):
        return [x / 2, x / 4]
    @staticmethod
    def backward(ctx, a, b):
        return a / 2 + b / 4
a, b = H.apply(nn.Linear(1, 1)(torch.ones(1))); print(a.numpy().tolist())
