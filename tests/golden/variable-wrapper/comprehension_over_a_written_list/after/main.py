import torch
from torch.autograd import Variable


def solve(solver):
    return solver(*[torch.eye(2), torch.ones(2)])
