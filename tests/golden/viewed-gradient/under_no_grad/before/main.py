import torch
from torch.autograd import Function


class Rows(Function):
    @staticmethod
    def forward(ctx, x):
        return x.view(2, 3) * 1.0

    @staticmethod
    @torch.no_grad()
    def backward(ctx, grad):
        return grad.view(-1)


x = torch.ones(6, requires_grad=True)
(Rows.apply(x).t() * torch.rand(3, 2)).sum().backward()
