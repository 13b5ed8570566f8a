import torch
from torch import nn
from torch.autograd import Variable

w = Variable(torch.ones(2))
m = nn.Linear(2, 1)
o = torch.optim.SGD(m.parameters(), 0.1, momentum=0.9)
for i in range(2):
    m(w).sum().backward()
    o.step()
    o.zero_grad()
    o.step()
print(m.weight.tolist())
