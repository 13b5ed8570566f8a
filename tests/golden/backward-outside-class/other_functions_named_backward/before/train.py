import torch
from torch import nn
from torch.autograd import Function


class Detect(Function):
    @staticmethod
    def forward(ctx, x):
        return x.argmax()


def backward(loss):
    loss.backward()
