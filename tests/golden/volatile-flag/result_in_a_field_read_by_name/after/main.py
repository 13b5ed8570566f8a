import torch
import torch.nn as nn
from torch.autograd import Variable
from collections import namedtuple

Enc = namedtuple("Enc", "hidden lengths")
enc = nn.Linear(3, 3)
dec = nn.Linear(3, 1)


def encode(x, lengths):
    with torch.no_grad():
        return Enc(enc(Variable(x)), lengths)


def test(x):
    e = encode(x, [1])
    with torch.no_grad():
        y = dec(e.hidden)
    print(y.numpy().shape)


test(torch.ones(1, 3))
