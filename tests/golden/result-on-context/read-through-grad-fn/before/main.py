import torch


class Exp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.out = x.exp()
        return ctx.out

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.out


y = Exp.apply(torch.ones(2, requires_grad=True))
print(y.grad_fn.out)
