import torch


def slope(x):
    return (x.abs() < 1).float()


class Sign(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sign()

    @staticmethod
    def backward(ctx, grad):
        return grad * slope(ctx.saved_tensors[0])


Sign.apply(torch.ones(2, requires_grad=True)).sum().backward()
