import torch

mask = torch.ByteTensor([1, 0])
assert torch.ones(2).masked_fill(mask, 0).tolist() == [0, 1]
