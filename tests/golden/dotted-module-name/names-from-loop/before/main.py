import torch
from torch import nn


class D(nn.Sequential):
    def __init__(s, n):
        super(D, s).__init__()
        for kind, m in (("norm.1", nn.ReLU()), ("conv.1", nn.ReLU())):
            s.add_module(kind, m)


def add(seq, name):
    seq.add_module(name, nn.ReLU())


d = D(1)
add(d, "pool.0")
print(len(d))
