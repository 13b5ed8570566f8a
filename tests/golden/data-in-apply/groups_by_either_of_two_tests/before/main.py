import torch
from torch import nn
import torch.nn.functional as F
from torch.autograd import Function


class Sign(Function):
    @staticmethod
    def forward(ctx, w):
        return w.sign()

    @staticmethod
    def backward(ctx, g):
        return g


class Bin(nn.Linear):
    def forward(self, x):
        return F.linear(x, Sign.apply(self.weight.data), self.bias)


model = nn.Sequential(Bin(2, 1))
a, b = [], []
for name, p in model.named_parameters():
    if not p.requires_grad:
        continue
    if len(p.shape) == 1 or name.endswith(".bias"):
        a.append(p)
    else:
        b.append(p)
opt = torch.optim.SGD([{"params": a}, {"params": b}], 0.1)
model(torch.ones(1, 2)).sum().backward()
print(model[0].weight.grad)
