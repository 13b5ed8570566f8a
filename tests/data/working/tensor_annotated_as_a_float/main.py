import torch
from torch import nn
from torch.autograd import Function


class Temp(Function):
    @staticmethod
    def forward(ctx, x, t: float):
        ctx.save_for_backward(x, t)
        return x * t

    @staticmethod
    def backward(ctx, g):
        x, t = ctx.saved_tensors
        return g * t, (g * x).sum()


ps = nn.ParameterDict({"t": nn.Parameter(torch.tensor(2.3))})
x = torch.ones(2, requires_grad=True)
with torch.autograd.graph.saved_tensors_hooks(lambda t: t.bfloat16(), lambda t: t.float()):
    y = Temp.apply(x, *ps.values())
y.sum().backward()
print(x.grad, ps["t"].grad)
