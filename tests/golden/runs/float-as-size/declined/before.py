import torch

height, width = 2.5, 3.5
torch.zeros(height, width)
