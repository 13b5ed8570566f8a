import torch

torch.ones(2).masked_fill(torch.tensor([0.5, 0.0]), 0)
