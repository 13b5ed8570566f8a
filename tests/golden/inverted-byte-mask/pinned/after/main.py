import torch

seen = torch.ByteTensor([1, 0])
unseen = (1 - seen).sum()
