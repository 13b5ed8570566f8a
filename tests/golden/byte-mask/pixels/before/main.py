import numpy as np
import torch

image = torch.ByteTensor([0, 3, 255])
x = torch.ones(3)
x.masked_fill(image == 255, 0)
x.masked_fill(image.bool(), 0)
np.zeros(256)[image]
torch.zeros(256)[image.long()]
x[np.ones(3, dtype=np.uint8)]
