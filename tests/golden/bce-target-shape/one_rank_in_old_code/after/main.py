import torch
import torch.nn.functional as F
from torch.autograd import Variable


def real_loss(judge, x):
    return F.binary_cross_entropy(judge(x).reshape(-1), Variable(torch.ones(8)))
