import torch
from torch import nn


class G:
    def __init__(s):
        s.g, s.d = nn.Linear(1, 1), nn.Linear(1, 1)
        s.od = torch.optim.SGD(s.d.parameters(), 0.1)

    def fwd(s):
        s.score = s.d(s.g(torch.ones(1, 1))).mean()

    def upd(s):
        s.score.backward(retain_graph=True)
        s.od.step()

    def go(s):
        s.fwd()
        s.upd()
        (-s.score).backward()
        print("done")


G().go()
