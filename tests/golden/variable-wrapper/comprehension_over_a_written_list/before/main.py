import torch
from torch.autograd import Variable


def solve(solver):
    return solver(*[Variable(part) for part in [torch.eye(2), torch.ones(2)]])
