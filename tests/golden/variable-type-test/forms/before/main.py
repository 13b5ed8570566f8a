import torch
from torch.autograd import Variable


def tests(x):
    kind = type(x)
    return [
        type(x) == Variable,
        type(x) is not torch.autograd.Variable,
        Variable != type(x[0]),
        x.__class__ is Variable,
        type(x) in (list, Variable),
        kind == Variable,
        type(x) == torch.autograd.variable.Variable,
    ]


def describe(x):
    if type(x) == Variable:
        return 'value'
    return 'weight' if type(x) == torch.nn.Parameter else 'other'


def as_leaf(x):
    if type(x) != Variable:
        x = Variable(x, requires_grad=True)
    return x
