import torch
from torch import nn


def set_diagonal(weight):
    with torch.no_grad():
        weight[0, 0] = 1


def set_corner(tensor):
    tensor[0, 0] = 1


head = nn.Sequential(nn.Linear(2, 2))
with torch.no_grad():
    head[-1].bias[1:] = -2
for layer in head.modules():
    if type(layer) == nn.Linear:
        with torch.no_grad():
            layer.weight[1].mul_(2)
set_diagonal(nn.RNN(2, 2).weight_hh_l0)
set_corner(head[0].weight.data)
