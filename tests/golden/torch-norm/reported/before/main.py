import torch

penalty = torch.norm(weight, 2)
