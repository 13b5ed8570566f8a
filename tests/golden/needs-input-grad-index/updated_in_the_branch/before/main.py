import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, factor, x):
        ctx.factor = factor
        return x * factor

    @staticmethod
    def backward(ctx, grad):
        grad_x = None
        if ctx.needs_input_grad[0]:
            grad_x = grad.clone()
            grad_x *= ctx.factor
        return None, grad_x


x = torch.ones(1, requires_grad=True)
Scale.apply(2.0, x).sum().backward()
assert x.grad == 2
