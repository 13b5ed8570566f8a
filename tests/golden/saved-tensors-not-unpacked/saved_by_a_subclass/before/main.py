import torch


class Surrogate(torch.autograd.Function):
    @staticmethod
    def backward(ctx, grad):
        x = ctx.saved_tensors
        return grad * x.tanh()


class Sign(Surrogate):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sign()


Sign.apply(torch.ones(2, requires_grad=True)).sum().backward()
