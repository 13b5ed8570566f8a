import torch

layer = torch.nn.Linear(2, 1)
layer.weight = layer.weight * 2
