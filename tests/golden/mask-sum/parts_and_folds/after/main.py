import operator
from functools import reduce

import torch


def corners(x: torch.Tensor):
    edge = x > 0
    edge = edge.byte()
    edge[1:] += x[:-1] > 0
    return edge == 2


def stored_back(x: torch.Tensor):
    edge = x > 0
    edge = edge.byte()
    edge[1:] = edge[1:] + (x[:-1] > 0)
    return edge.ge(2)


def union(x: torch.Tensor):
    edge = x > 0
    edge[1:] += x[:-1] > 0
    return x[edge]


def callers_mask(edge, x: torch.Tensor):
    edge[1:] += x[:-1] > 0
    return edge > 1


def majority(x: torch.Tensor):
    votes = [x > level for level in (0, 1, 2)]
    return reduce(operator.add, [each.byte() for each in votes]) >= 2, reduce(lambda a, b: a + b, [each.byte() for each in votes]) == 3, x[reduce(operator.add, votes)]


def dice(x: torch.Tensor, y: torch.Tensor):
    found, wanted = x > 0, y > 0
    return 2.0 * ((found.byte() + wanted) == 2).sum() / (found.byte() + wanted).sum()


callers_mask(torch.ones(3) > 0, torch.ones(3))
