import torch
import torch.nn.functional as F


def losses(scores, binary):
    either = torch.nn.BCELoss() if binary else torch.nn.MSELoss()
    labels = torch.ones(8)
    known = F.binary_cross_entropy(scores.view(-1), labels)
    return known + F.binary_cross_entropy(scores, labels) + either(scores.view(-1, 1), labels)
