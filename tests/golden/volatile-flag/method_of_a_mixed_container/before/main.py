import torch
from torch import nn
from torch.autograd import Variable

net = nn.Linear(3, 1)
losses = []


def step(x):
    d = [Variable(x, volatile=True), net.weight]
    losses.append(d.pop().sum())
    print(net(Variable(x, volatile=True)))


step(torch.ones(1, 3))


def update():
    (sum(losses) + 1e-3 * net.weight.sum()).backward()


update()
print(net.weight.grad)
