import torch
from torch import nn
class Round(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()
    @staticmethod
    def backward(ctx, g):
        return g
class Probe(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(3))
    def forward(self, x):
        return x * Round.apply(self.weight.data)
net = nn.Sequential(Probe(), nn.Linear(3, 1))
opt = torch.optim.SGD(net[1].parameters(), lr=.1)
net(torch.ones(2, 3)).sum().backward()
opt.step()
print(net[0].weight.grad)
