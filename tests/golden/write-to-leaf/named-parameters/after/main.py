import torch
from torch import nn


def forget(l):
    for n, p in l.named_parameters():
        if "bias" in n:
            with torch.no_grad():
                p[2:4].fill_(1.0)


l = nn.LSTM(1, 2)
forget(l)
print(l.bias_ih_l0[2].item())
