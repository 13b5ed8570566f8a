import torch
from torch import nn

e = nn.Embedding(3, 2)


def load(layer, vectors):
    for i, v in vectors.items():
        with torch.no_grad():
            layer.weight[i] = v


load(e, {1: torch.ones(2)})
l = nn.LSTM(1, 1)
with torch.no_grad():
    l.bias_ih_l0[1:2].fill_(1.0)
print(e.weight[1].tolist())
