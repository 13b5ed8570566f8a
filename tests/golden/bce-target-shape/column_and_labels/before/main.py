import torch
import torch.nn.functional as F

criterion = torch.nn.BCELoss().cuda()


def losses(scores):
    labels = torch.ones(8)
    column = scores.view(-1, 1)
    return criterion(column, labels), F.binary_cross_entropy(column, labels, reduction="none")
