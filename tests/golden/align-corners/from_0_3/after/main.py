import torch.nn as nn
import torch.nn.functional as F


def warp(image, theta, mode):
    image = F.grid_sample(image, F.affine_grid(theta, image.size(), align_corners=True), align_corners=True)
    image = nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True)(image)
    image = F.upsample(image, scale_factor=2, mode=mode)
    return F.upsample(image, scale_factor=2), F.grid_sample(image, theta, align_corners=False)
