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
a, b, c = [], [], []
for name, p in model.named_parameters():
    if "bias" in name:
        a.append(p)
    elif "bn" in name:
        b.append(p)
    else:
        c.append(p)
opt = torch.optim.SGD([{"params": a}, {"params": b}, {"params": c}], 0.1)
model(torch.ones(1, 2)).sum().backward()
print(model[0].weight.grad)
