import numpy as np
import torch
from torch import nn
from torch.autograd import Variable
from torch.utils.data import DataLoader
from torchvision.datasets import MNIST

loader = DataLoader(MNIST('data'))


def train(model, cuda):
    for index, (data, target) in enumerate(loader):
        if cuda:
            data, target = data.cuda(), target.cuda()
        model(data, target).backward()


def fresh(x: torch.Tensor, labels, a, b):
    zeros = torch.zeros(2, 3).cuda()
    array = torch.from_numpy(np.ones(3)).float()
    mask = torch.ones(3)
    mask[0] = 0
    total = (torch.ones(2) + torch.ones(2)).sum()
    return zeros, array, mask, total, x.data, labels.long(), (a + b).detach().sum()


def leaves(x, flag, model):
    return (
        torch.zeros(3, requires_grad=True),
        torch.randn(3).cuda().requires_grad_(),
        x.detach().requires_grad_(),
        x.detach().requires_grad_(bool(flag)),
        torch.ones(2).requires_grad_(model.training),
        torch.empty(0),
        torch.empty(0),
    )


def shared(weight, steps):
    buffer = torch.zeros(3)
    for _ in range(steps):
        total = buffer.detach()
        total += weight
    filled = torch.zeros(3)
    filled[0] = weight[0]
    return filled.detach(), buffer.numpy()


def evaluate(model, data, target, memory):
    target = target.detach()
    with torch.no_grad():
        memory.store(target)
        return model(data)


class Tied(nn.Module):
    def __init__(self, other, data):
        super().__init__()
        self.weight = other.weight.detach()
        self.data = data

    def forward(self):
        return self.data.detach()


def as_variable(x):
    if torch.is_tensor(x):
        x = Variable(x)
    return x


def placeholders(cuda):
    image = torch.FloatTensor(1)
    return image
