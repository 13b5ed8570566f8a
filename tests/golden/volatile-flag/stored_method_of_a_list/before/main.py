import torch
from torch import nn
from torch.autograd import Variable


class Memory(object):
    def __init__(self):
        self.items = []
        self.push = self.items.append

    def fill(self):
        self.push(Variable(torch.ones(1, 2), volatile=True))


net = nn.Linear(2, 2)
m = Memory()
m.fill()
print(net(m.items[0]).requires_grad)
