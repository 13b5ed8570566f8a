import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F


class Buffer:
    def __init__(self):
        self.data = [1, 2]

    def first(self):
        return self.data[0] + 1


def unreduced(output, target, flag):
    each = nn.NLLLoss(reduce=False)(output, target).view(-1)
    loss = F.mse_loss(output.view(-1), target, reduction="none").view(-1)
    return float(each.data[0]), float(loss.data[0]), output.max(1)[0], output.sum(1)[0]


def kept(output):
    loss = torch.zeros(1)
    loss += output.float().sum()
    return loss.data[0], output.view(-1).sum(0, keepdim=True)[0], Buffer().data[0] + 1


def rows(images, layer):
    return images.data[0].numel(), layer.weight.data[0][1], images.data.numpy()[0], np.ones(3)[0]


def either(result):
    return result[0] if isinstance(result, tuple) else result


def portable(loss):
    if torch.__version__ < "0.4":
        return loss.data[0]
    return loss.item()


either(torch.ones(2).sum())
