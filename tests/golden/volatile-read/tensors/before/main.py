import torch
from torch.autograd import Variable


def forward(layer, x, states):
    if not x.volatile:
        layer.remember(x)
    fast = x.volatile and states[0].volatile
    return layer(x, fast)


def check(model):
    scores = model(Variable(torch.ones(2)))
    assert scores.volatile
