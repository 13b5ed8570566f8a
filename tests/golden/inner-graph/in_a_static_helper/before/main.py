import torch


class Sine(torch.autograd.Function):
    @staticmethod
    def slope(x, grad):
        inner = x.detach().requires_grad_()
        y = inner.sin()
        return torch.autograd.grad(y, inner, grad)[0]

    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sin()

    @staticmethod
    def backward(ctx, grad):
        return Sine.slope(ctx.saved_tensors[0], grad)


Sine.apply(torch.ones(2, requires_grad=True)).sum().backward()
