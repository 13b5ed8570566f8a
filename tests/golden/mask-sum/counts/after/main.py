import torch


def both(prediction, label):
    votes = (prediction > 0.5).byte() + (label > 0.5)
    return (votes == 2).float()


def majority(x):
    a, b, c = torch.gt(x, 0), torch.gt(x, 1), torch.gt(x, 2)
    votes = a.clone()
    votes = votes.byte() + b
    return (a.byte() + b + c) >= 2, votes.gt(1), 1 < torch.add(a.byte(), b)


def in_place(x):
    votes = torch.gt(x, 0)
    votes = votes.byte() + torch.gt(x, 1)
    return votes == 2
