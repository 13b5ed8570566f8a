import torch
from torch.autograd import Variable


def parents(result):
    if hasattr(result, "creator"):
        return result.creator.previous_functions
    return ()


print(parents(Variable(torch.ones(1), requires_grad=True) * 2))
