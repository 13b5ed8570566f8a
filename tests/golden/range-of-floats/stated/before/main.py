import torch

positions = torch.arange(0, length).unsqueeze(1)
rates = torch.arange(0, 8, 2) / 8
