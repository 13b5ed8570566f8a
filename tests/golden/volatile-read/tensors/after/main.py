import torch
from torch.autograd import Variable


def forward(layer, x, states):
    if torch.is_grad_enabled():
        layer.remember(x)
    fast = not torch.is_grad_enabled() and not torch.is_grad_enabled()
    return layer(x, fast)


def check(model):
    scores = model(Variable(torch.ones(2)))
    assert scores.volatile
