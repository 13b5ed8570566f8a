from torch import nn
class Reg:
    def __init__(s): s.d = {}
    def add_module(s, n, m): s.d[n] = m
def fill(r):
    r.add_module("a.b", nn.ReLU())
    return r
print(list(fill(*[Reg()]).d))
