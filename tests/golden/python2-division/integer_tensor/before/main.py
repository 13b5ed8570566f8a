import torch

_, order = torch.rand(6).sort()
order /= 2
picked = [1, 2, 3][order[0]], torch.ones(3)[order]
