import numpy as np
import torch
import torch.nn as nn


class Decoder(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.register_buffer("future", torch.from_numpy(np.triu(np.ones((size, size)), 1).astype("uint8")))

    def forward(self, scores, padding):
        return scores.masked_fill((padding.eq(0) | self.future[:2, :2]).bool(), -1e9)


x = torch.ones(2, 2)
mask = torch.eye(2).type(torch.ByteTensor)
x[mask.bool()] = 0
torch.where(mask.bool(), x, -x)
torch.masked_select(x, x > 0)
x.masked_scatter_(mask=(1 - mask).bool(), source=x)
keep = x > 0
keep &= mask.bool()
