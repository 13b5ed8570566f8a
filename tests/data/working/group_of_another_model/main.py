import torch
from torch import nn
class Round(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()
    @staticmethod
    def backward(ctx, g):
        return g
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(3) * 1.2)
        self.bias = nn.Parameter(torch.zeros(3))
    def forward(self, x):
        return x * Round.apply(self.weight.data) + self.bias
class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.s = nn.Parameter(torch.ones(1))
    def forward(self, x):
        return x * self.s
net, head = Net(), Head()
opt = torch.optim.SGD([net.bias], lr=0.1)
opt.add_param_group({"params": head.parameters()})
head(net(torch.ones(3))).sum().backward()
opt.step()
print(net.weight.grad, net.bias)
