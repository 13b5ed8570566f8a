import torch
from torch import nn


class Table:
    bias = [0]


def start(layer):
    if isinstance(layer, Table):
        layer.bias[0] = -2.0


model = nn.Sequential(nn.BatchNorm1d(2))
model.apply(start)
getattr(model[0], "running_%s" % "mean")[:1].fill_(1)
lstm = nn.LSTM(2, 2)
reset, update, new = lstm.bias_hh_l0.data[:6].chunk(3)
update.fill_(1)
for row in lstm.weight_hh_l0.data:
    row[0] = 0
