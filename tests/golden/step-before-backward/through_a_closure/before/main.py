import torch
from torch import nn

g = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
o = torch.optim.SGD(g.parameters(), 0.1)


def score(x):
    def at(k):
        return (x * k).sum()

    return at(1) + at(2)


def second(fake):
    loss = score(fake)
    loss.backward()


def run():
    fake = g(torch.ones(1, 2))
    fake.mean().backward(retain_graph=True)
    o.step()
    second(fake)


run()
print("done")
