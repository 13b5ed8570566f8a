import torch
from torch import nn
from torch.autograd import Variable
from collections import namedtuple

Obs = namedtuple("Obs", "now next")
net = nn.Linear(3, 1)
td_errors = []


def observe(s, ns):
    now, nxt = Obs(Variable(s), Variable(ns))
    value = net(now)
    with torch.no_grad():
        target = 1 + 0.9 * Variable(net(nxt).data)
    td_errors.append((value - target).pow(2).mean())


def update():
    loss = sum(td_errors) + 1e-3 * net.weight.pow(2).sum()
    loss.backward()


observe(torch.ones(2, 3), torch.ones(2, 3))
update()
print(net.weight.grad)
