import torch
from torch import nn
from torch.autograd import Variable

net = nn.Linear(2, 2)


def refine(x):
    z = Variable(x.data.clone(), requires_grad=True)
    net(z).sum().backward()
    return Variable(z.data - z.grad.data)


class Pipe(object):
    def __init__(self, fn=None):
        self.refine = nn.Sequential()

    def run(self, x):
        return self.refine(Variable(x, volatile=True))


p = Pipe()
p.refine = refine
print(p.run(torch.ones(1, 2)).size(1))
