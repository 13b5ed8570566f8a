import torch.nn as nn
import torch.nn.functional as F


def attend(x):
    shared = nn.Softmax()
    return F.softmax(x), F.softmax(x.view(-1, 2), -1), shared(x.view(-1)), shared(x.view(-1, 2))
