import torch
from torch.autograd import Function, Variable
class Quant(Function):
    @staticmethod
    def forward(ctx, x):
        out = x.round()
        ctx.output = out
        return out
    @staticmethod
    def backward(ctx, g):
        return g
x = Variable(torch.randn(3), requires_grad=True)
y = Quant.apply(x)
y.sum().backward()
node = y.grad_fn
print(node.output)
