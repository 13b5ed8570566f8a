import gc, weakref
import torch
from torch.autograd import Function
class Scale(Function):
    def __init__(self, k):
        self.k = k
        self.output = None
    def forward(self, x):
        output = torch.zeros(x.size())
        if x.dim() == 0:
            output += x
        else:
            output.copy_(x * self.k)
            self.output = output
        return output
    def backward(self, g):
        return g * self.k
gc.disable()
refs = []
for _ in range(20):
    y = Scale(2)(torch.ones(4, requires_grad=True))
    y.sum().backward()
    refs.append(weakref.ref(y))
del y
print('alive', sum(r() is not None for r in refs))
gc.collect()
print('after gc', sum(r() is not None for r in refs))
