import torch
from torch.autograd import Function


def surrogate(x):
    def run():
        return (x * 2).tanh()

    return run


class Op(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.tanh()

    @staticmethod
    def backward(ctx, g):
        x = ctx.saved_tensors[0].detach().requires_grad_()
        run = surrogate(x)
        with torch.enable_grad():
            y = run()
        return torch.autograd.grad(y, x, g)[0]


x = torch.zeros(2, requires_grad=True)
Op.apply(x).sum().backward()
print(x.grad.tolist())
