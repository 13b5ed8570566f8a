import torch
from torch.autograd import Function


class Stop(Function):
    @staticmethod
    def forward(ctx, x, factor, times):
        return x * factor

    @staticmethod
    def backward(ctx, grad):
        return 3 * (None,)


x = torch.ones(2, requires_grad=True)
(Stop.apply(x, 2.0, 3) + x).sum().backward()
print(x.grad)
