import torch
from torch.nn.utils import weight_norm

layer = weight_norm(torch.nn.Linear(2, 2))
grow = torch.nn.UpsamplingBilinear2d(scale_factor=2)
u, s, v = torch.svd(layer.weight)
