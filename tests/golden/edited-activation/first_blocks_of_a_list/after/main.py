import torch
from torch import nn
from torch.autograd import Variable


class Net(nn.Module):
    def __init__(self, depth):
        super(Net, self).__init__()
        blocks = [nn.Sequential(nn.Linear(2, 2), nn.ReLU()) for _ in range(4)]
        self.body = nn.Sequential(*blocks[:depth])

    def forward(self, x):
        h = self.body(x)
        h = h + x
        return h


n = Net(2)
for p in n.parameters():
    p.data.fill_(0.5)
x = Variable(torch.ones(1, 2))
n(x).sum().backward()
print(n.body[0][0].bias.grad.tolist())
