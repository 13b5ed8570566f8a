import torch.nn.functional as F
from torch.nn.functional import interpolate

a = F.interpolate(x, size, mode='bilinear', align_corners=True)
b = F.interpolate(x, scale_factor=2)
c = interpolate(x, size) + F.interpolate(x, size, mode='bilinear', align_corners=True)
