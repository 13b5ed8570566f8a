import torch.nn.functional as F
from torch.nn.functional import upsample, upsample_bilinear

a = F.upsample(x, size, mode='bilinear', align_corners=True)
b = F.upsample_nearest(x, scale_factor=2)
c = upsample(x, size) + upsample_bilinear(x, size)
