import torch

seen = torch.ByteTensor([1, 0])
unseen = (~seen).sum()
