import torch
from torch import nn
from torch.autograd import Variable


class Monitor(object):
    def __init__(self, probe, weight):
        self.probe = probe
        self.weight = weight

    @torch.no_grad()
    def show(self):
        return self.probe.mm(self.weight)


raw = Variable(torch.ones(3, 1), requires_grad=True)
losses = []


def step():
    m = Monitor(Variable(torch.ones(1, 3)), raw * 2)
    losses.append(m.weight.pow(2).sum())
    m.show()


step()
(sum(losses) + 1e-3 * raw.sum()).backward()
print(raw.grad)
