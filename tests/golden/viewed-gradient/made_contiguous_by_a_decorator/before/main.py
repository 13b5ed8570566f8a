import torch


def ensure_contiguous(backward):
    return lambda ctx, grad: backward(ctx, grad.contiguous())


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    @ensure_contiguous
    def backward(ctx, grad):
        return (grad.view(-1) * 2).view(2, 3)


x = torch.ones(2, 3, requires_grad=True)
(Double.apply(x).t() * torch.ones(3, 2)).sum().backward()
