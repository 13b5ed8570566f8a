import torch
from torch import nn
from torch.autograd import Variable


class Src(object):
    def batch(self):
        return Variable(torch.ones(1, 2), volatile=True), Variable(torch.ones(1, 2))


class Tgt(object):
    def batch(self):
        return Variable(torch.ones(1, 2)), Variable(torch.ones(1, 2), volatile=True)


net = nn.Linear(2, 2)
for d in (Src(), Tgt()):
    a, b = d.batch()
    u = net(a)
    v = net(b)
    print(u.requires_grad, v.requires_grad)
