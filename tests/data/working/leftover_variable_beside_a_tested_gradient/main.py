import torch
from torch import nn
from torch.autograd import Variable

m = nn.ModuleList([nn.Linear(1, 1), nn.Linear(1, 1)])
o = torch.optim.SGD(m.parameters(), 0.1, momentum=0.9)
device = "cpu"
for i in range(4):
    x, y = Variable(torch.ones(1)).to(device), Variable(torch.ones(1))
    (m[i % 2](x) - y).sum().backward()
    o.step()
    o.zero_grad()
    for p in m.parameters():
        if p.grad is not None:
            p.grad.add_(1)
print([p.item() for p in m.parameters()])
