import torch
from torch import nn

D, G = nn.Linear(2, 1), nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
od, og = torch.optim.SGD(D.parameters(), 0.1), torch.optim.SGD(G.parameters(), 0.1)


def critic_step(*batch):
    fake, real = batch
    loss = D(fake.detach()).mean() - D(real).mean()
    od.zero_grad()
    loss.backward()
    od.step()


for _ in range(2):
    fake = G(torch.ones(1, 2))
    og.zero_grad()
    D(fake).mean().backward()
    og.step()
    critic_step(fake, torch.ones(1, 2))
print(D.bias.tolist())
