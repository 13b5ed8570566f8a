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


class Bin(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(1, 2))
        self.bias = nn.Parameter(torch.ones(1))

    def forward(self, x):
        return F.linear(x, Sign.apply(self.weight), self.bias)


model = Bin()
a, b = [], []
for name, p in model.named_parameters():
    if "bias" in name:
        a.append(p)
    else:
        b.append(p)
opt = torch.optim.SGD(a, 0.1)
opt.add_param_group({"params": b, "weight_decay": 1e-4})
model(torch.ones(1, 2)).sum().backward()
print(model.weight.grad)
