import torch

torch.ones(2, 3) + torch.ones(3, 2)
