import torch

rows = torch.arange(0, 4).view(-1, 1).long()
picked = table[torch.arange(0, 4)]
halves = torch.arange(0, 2, 0.5)
