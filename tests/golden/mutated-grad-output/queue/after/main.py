import torch
from torch.autograd import Function


class Double(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        queue = [None]
        grad = grad.clone()
        queue.append(grad)
        queue.pop(0)
        queue[0].mul_(2)
        return queue[0]
