import torch


@torch.no_grad()
def advantage(v, r):
    return r - v
