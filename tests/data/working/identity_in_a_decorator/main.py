import torch
from torch.autograd import Function
class I(Function):
    @staticmethod
    def forward(ctx, x): return x
    @staticmethod
    def backward(ctx, g): return g
def traced(fn):
    def run(*a):
        return I.apply(fn(*a))
    return run
@traced
def count(x): return len(x)
@traced
def twice(x): return x * 2
print(count([1]), twice(torch.ones(1)))
