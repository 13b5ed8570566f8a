import torch
import torch.nn as nn
class Round(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()
    @staticmethod
    def backward(ctx, g):
        return g
class Q(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.randn(2, 2))
    def forward(self, x):
        return x @ Round.apply(self.w.data)
class Net(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(2, 2), Q())
net = Net()
opt = torch.optim.SGD(net.parameters(), 0.1)
net(torch.ones(1, 2)).sum().backward()
opt.step()
print(net[1].w.grad)
