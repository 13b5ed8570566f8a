import torch


def step(losses, keep):
    losses[0].backward(retain_graph=True)
    torch.autograd.backward(losses, retain_graph=keep)
