import torch

x = torch.linspace(0, 1, steps=100) + torch.logspace(start=0, end=1, steps=100)
