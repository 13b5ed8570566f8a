import torch

torch.cat([torch.ones(3).sum(), torch.ones(2, 2)])
