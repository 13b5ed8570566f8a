import torch
from torch import nn
from torch.autograd import Variable


class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.layers = nn.ModuleList([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)])

    def forward(self, x):
        h, feats = x, []
        for i, l in enumerate(self.layers):
            h = l(h)
            if i == 1:
                mid = h
        mid = mid + x
        return mid


n = Net()
for p in n.parameters():
    p.data.fill_(0.5)
x = Variable(torch.ones(1, 2))
y = Variable(torch.ones(1, 2))
n(x).sum().backward()
print(n.layers[0].bias.grad.tolist())
