import torch
from torch.autograd import Function
from torch.autograd import Variable
class Soft(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.p = x.softmax(0)
        return ctx.p
    @staticmethod
    def backward(ctx, g):
        return ctx.p * (g - (g * ctx.p).sum())
def jac(y, x):
    return [torch.autograd.grad(y, x, e)[0].tolist() for e in torch.eye(2)]
x = Variable(torch.tensor([1., 2.]), requires_grad=True); print(jac(Soft.apply(x), x))
