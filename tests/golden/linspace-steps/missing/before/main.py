import torch

x = torch.linspace(0, 1) + torch.logspace(start=0, end=1)
