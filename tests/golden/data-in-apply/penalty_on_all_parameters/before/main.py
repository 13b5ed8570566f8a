import torch
from torch import nn
from torch.autograd import Function


class Round(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Layer(nn.Linear):
    def forward(self, x):
        return x @ Round.apply(self.weight.data)


layer = Layer(2, 2)
loss = layer(torch.ones(2)).sum() + sum(each.norm() for each in layer.parameters())
loss.backward()
