import torch
from torch import nn


def build():
    return nn.Linear(2, 2), nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 1))


def losses(x):
    score = critic(actor(x)).mean()
    return score, -score


def update(optimizer, loss):
    loss.backward(retain_graph=True)
    optimizer.step()


actor, critic = build()
optimizers = {"actor": torch.optim.SGD(actor.parameters(), 0.1), "critic": torch.optim.SGD(critic.parameters(), 0.1)}
critic_loss, actor_loss = losses(torch.ones(1, 2))
update(optimizers["critic"], critic_loss)
update(optimizers["actor"], actor_loss)
