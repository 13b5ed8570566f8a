import torch
from torch.nn.utils.parametrizations import weight_norm

layer = weight_norm(torch.nn.Linear(2, 2))
u, s, vh = torch.linalg.svd(layer.weight)
