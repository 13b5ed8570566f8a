import torch
from torch import nn


def start(layer):
    if isinstance(layer, nn.Linear):
        layer.bias[0] = -2.0


nn.Sequential(nn.Linear(2, 2)).apply(start)
lstm = nn.LSTM(2, 2)
getattr(lstm, "bias_ih_l%d" % 0)[2:4].fill_(1)
reset, update, new = lstm.bias_hh_l0[:6].chunk(3)
update.fill_(1)
for row in lstm.weight_hh_l0:
    row[0] = 0
