import torch
import torch.nn.functional as F
from torch.autograd import Variable


def box_loss(output, target):
    return F.l1_loss(output, target) if len(target) else Variable(torch.FloatTensor([0]))


def total(output, target):
    loss = F.mse_loss(output, target)
    loss -= box_loss(output, target) + 1
    return loss
