import torch.nn as N
from collections import OrderedDict


def conv(tag):
    return [(tag + ".conv", N.Linear(1, 1)), (".".join([tag, "relu"]), N.ReLU())]


print(len(N.Sequential(OrderedDict(conv("a")))))
