import torch.nn as N
from collections import OrderedDict


def conv(tag):
    return [(tag + "_conv", N.Linear(1, 1)), ("_".join([tag, "relu"]), N.ReLU())]


print(len(N.Sequential(OrderedDict(conv("a")))))
