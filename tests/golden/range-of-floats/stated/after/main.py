import torch

positions = torch.arange(0, length).float().unsqueeze(1)
rates = torch.arange(0, 8, 2).float() / 8
