import torch

count = torch.tensor([7])
count += torch.rand(1)
