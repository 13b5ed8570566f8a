import torch


def both(prediction, label):
    votes = (prediction > 0.5) + (label > 0.5)
    return (votes == 2).float()


def majority(x):
    a, b, c = torch.gt(x, 0), torch.gt(x, 1), torch.gt(x, 2)
    votes = a.clone()
    votes += b
    return (a + b + c) >= 2, votes.gt(1), 1 < torch.add(a, b)


def in_place(x):
    votes = torch.gt(x, 0)
    votes.add_(torch.gt(x, 1))
    return votes == 2
