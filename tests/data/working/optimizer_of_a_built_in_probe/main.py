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
net, head = Probe(), nn.Sequential(nn.Linear(3, 1), nn.ReLU())
opt = torch.optim.SGD(head.parameters(), lr=.1)
head(net(torch.ones(2, 3))).sum().backward()
opt.step()
print(net.weight.grad)
