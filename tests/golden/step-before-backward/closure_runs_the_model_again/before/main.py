import torch
from torch import nn

g = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
o = torch.optim.SGD(g.parameters(), 0.1)


def run():
    loss = lambda: g(torch.ones(1, 2)).sum()

    def other():
        return g(torch.ones(1, 2)).mean()

    (loss() + other()).backward()
    o.step()
    loss().backward()
    other().backward()


run()
print("done")
