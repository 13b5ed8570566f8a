import torch


def critic_step(opt, v):
    opt.zero_grad()
    (v - 1).pow(2).mean().backward()
    opt.step()


def actor_step(opt, logp, v):
    with torch.no_grad():
        adv = 1 - v
    opt.zero_grad()
    (-logp * adv).sum().backward()
    opt.step()
