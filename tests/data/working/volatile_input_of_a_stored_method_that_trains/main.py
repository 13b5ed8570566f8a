import torch
from torch import nn
from torch.autograd import Variable


class Tuner:
    def adapt(self, x):
        w = Variable(torch.ones(2), requires_grad=True)
        (w * w).sum().backward()
        return x + w.grad


class Pen(nn.Module):
    def forward(self, x):
        return torch.autograd.grad(x.sum(), x)[0]


class Runner:
    def __init__(self, tuner):
        self.adapt = getattr(tuner, "adapt")

    def run(self, x):
        v = Variable(x, volatile=True)
        out = self.adapt(v)
        return out * 2


print(Runner(Tuner()).run(torch.ones(2)).tolist())
