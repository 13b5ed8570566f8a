import torch
from torch.autograd import Function
class I(Function):
    @staticmethod
    def forward(ctx, x): return x
    @staticmethod
    def backward(ctx, g): return g
from torch.utils._pytree import tree_map
print(tree_map(lambda v: I.apply(v), {"a": torch.ones(1), "b": 3}))
