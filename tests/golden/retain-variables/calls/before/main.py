import torch


def step(losses, keep):
    losses[0].backward(retain_variables=True)
    torch.autograd.backward(losses, retain_variables=keep)
