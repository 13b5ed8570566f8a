import torch

path = torch.zeros(5, 8)
path[0] = torch.ones(8)
path[1] = torch.ones(8).unsqueeze(0)
path[:2] = torch.ones(2, 8)
