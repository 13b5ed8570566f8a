import torch
from torch import nn

g = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
o = torch.optim.SGD(g.parameters(), 0.1)


class D(nn.Linear):
    def forward(self, x):
        frozen = x.detach()
        return super().forward(frozen)


d = D(2, 1)


def second(fake):
    d(fake).sum().backward()


def run():
    fake = g(torch.ones(1, 2))
    fake.mean().backward()
    o.step()
    second(fake)


run()
print("done")
