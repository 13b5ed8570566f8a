import torch


def rows(tensor):
    return tensor.reshape(-1, 4)


def columns(tensor):
    return tensor.view(4, -1)


class Shift(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, bias):
        return x + bias

    @staticmethod
    def backward(ctx, grad):
        assert columns(grad.contiguous()).size(0) == 4
        return grad, rows(grad).sum(0)


y = Shift.apply(torch.ones(2, 3, 4), torch.ones(4, requires_grad=True))
y.transpose(1, 2).contiguous().pow(2).sum().backward()
