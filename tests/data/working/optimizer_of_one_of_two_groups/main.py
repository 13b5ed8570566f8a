import torch
from torch import nn
import torch.nn.functional as F
from torch.autograd import Function


class R(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, g):
        return g


class Q(nn.Linear):
    def forward(self, x):
        return F.linear(x, R.apply(self.weight.data), self.bias)


m = Q(2, 1)
tuned = []
kept = []
for n, p in m.named_parameters():
    if n.endswith("bias"):
        tuned.append(p)
    else:
        kept.append(p)
o = torch.optim.SGD(tuned, 0.1)
m(torch.ones(1, 2)).sum().backward()
print(m.weight.grad is None, len(kept))
