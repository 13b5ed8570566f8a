import torch
from torch.autograd import Function, Variable
class Quant(Function):
    def forward(self, x):
        out = x.round()
        self.output = out
        return out
    def backward(self, g):
        return g
x = Variable(torch.randn(3), requires_grad=True)
y = Quant()(x)
y.sum().backward()
node = y.grad_fn
print(node.output)
