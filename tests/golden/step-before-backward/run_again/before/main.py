import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


def network():
    net = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2))
    for parameter in net.parameters():
        nn.init.constant_(parameter, 0.3)
    return net

G, D = network(), network()
optimizer_g, optimizer_d = torch.optim.SGD(G.parameters(), 0.1), torch.optim.SGD(D.parameters(), 0.1)
for turn in range(2):
    fake = G(x)
    score = D(fake)
    score.mean().backward(retain_graph=True)
    optimizer_d.step()
    score = D(fake)
    (-score).mean().backward()
    optimizer_g.step()
state = torch.zeros(2, 2)
for turn in range(2):
    state = G(state.detach())
    state.sum().backward(retain_graph=True)
    optimizer_g.step()
moved = network().to("cpu")
optimizer = torch.optim.SGD(moved.parameters(), 0.1)
for turn in range(2):
    moved(x).sum().backward()
    optimizer.step()
    moved(x).sum().backward()
