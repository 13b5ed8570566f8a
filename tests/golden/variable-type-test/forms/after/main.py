import torch
from torch.autograd import Variable


def tests(x):
    kind = type(x)
    return [
        isinstance(x, torch.Tensor),
        not isinstance(x, torch.Tensor),
        not isinstance(x[0], torch.Tensor),
        isinstance(x, torch.Tensor),
        type(x) in (list, torch.Tensor),
        kind == torch.Tensor,
        isinstance(x, torch.Tensor),
    ]


def describe(x):
    if type(x) == torch.Tensor:
        return 'value'
    return 'weight' if type(x) == torch.nn.Parameter else 'other'


def as_leaf(x):
    if type(x) != Variable:
        x = Variable(x, requires_grad=True)
    return x
