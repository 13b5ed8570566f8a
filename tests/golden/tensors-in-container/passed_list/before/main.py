import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Total(Function):
    @staticmethod
    def forward(ctx, parts, name):
        return parts[0] + parts[1]

    @staticmethod
    def backward(ctx, grad):
        return [grad, grad], None


total = Total.apply
parts = [x * 2]
parts.append(x * 3)
total(parts, 'sum').sum().backward()
