import torch
import torch.nn as nn
from torch.autograd import Variable
from collections import namedtuple

Batch = namedtuple("Batch", "idx name x y")
net = nn.Linear(3, 3)


def test(meta, x, y):
    b = Batch(*meta, Variable(x, volatile=True), Variable(y))
    i, name, x, y = b
    out = net(x)
    print("graph built (0.3: False):", out.requires_grad)


test((1, "a"), torch.ones(1, 3), torch.ones(1, 3))
