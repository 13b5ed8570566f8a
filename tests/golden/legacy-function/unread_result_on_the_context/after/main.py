import gc, weakref
import torch
from torch.autograd import Function
class Scale(Function):
    @staticmethod
    def forward(ctx, x, k):
        ctx.k = k
        output = torch.zeros(x.size())
        if x.dim() == 0:
            output += x
        else:
            output.copy_(x * ctx.k)
        return output
    @staticmethod
    def backward(ctx, g):
        return g * ctx.k, None
gc.disable()
refs = []
for _ in range(20):
    y = Scale.apply(torch.ones(4, requires_grad=True), 2)
    y.sum().backward()
    refs.append(weakref.ref(y))
del y
print('alive', sum(r() is not None for r in refs))
gc.collect()
print('after gc', sum(r() is not None for r in refs))
