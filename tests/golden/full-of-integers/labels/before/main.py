import torch

REAL = 1
criterion = torch.nn.BCELoss().cuda()


def loss(verdicts):
    label = torch.full((8,), REAL)
    return criterion(verdicts, label)


def classes():
    return torch.full((8,), 1)
