import torch
from torch import nn
from torch.autograd import Function


class Binarize(nn.Module):
    def forward(self, x):
        return x.sign()

    def backward(self, upstream):
        return upstream.clamp(-1, 1)


class Reverse(nn.Linear):
    def backward(self, grad):
        return -grad


y = Binarize()(torch.ones(2, requires_grad=True))
y.backward(torch.ones(2))
