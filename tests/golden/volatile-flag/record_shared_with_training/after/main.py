import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.autograd import Variable


class Batch(object):
    def __init__(self, src, trg):
        self.src = src
        self.trg = trg


net = nn.Linear(3, 3)


def train(x, y):
    b = Batch(Variable(x), Variable(y))
    F.mse_loss(net(b.src), b.trg).backward()


@torch.no_grad()
def evaluate(x, y):
    b = Batch(Variable(x), Variable(y))
    out = net(b.src)
    return F.mse_loss(out, b.trg)


train(torch.ones(1, 3), torch.ones(1, 3))
print("graph built (0.3: False):", evaluate(torch.ones(1, 3), torch.ones(1, 3)).requires_grad)
