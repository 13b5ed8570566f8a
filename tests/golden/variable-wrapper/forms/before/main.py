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
            data, target = Variable(data.cuda()), Variable(target.cuda())
        else:
            data, target = Variable(data), Variable(target)
        model(data, target).backward()


def fresh(x: torch.Tensor, labels, a, b):
    zeros = Variable(torch.zeros(2, 3).cuda(), requires_grad=False)
    array = Variable(torch.from_numpy(np.ones(3)).float())
    mask = torch.ones(3)
    mask[0] = 0
    mask = Variable(mask)
    total = Variable(torch.ones(2) + torch.ones(2)).sum()
    return zeros, array, mask, total, Variable(x.data), Variable(labels.long()), Variable(a + b).sum()


def leaves(x, flag, model):
    return (
        Variable(torch.zeros(3), requires_grad=True),
        Variable(torch.randn(3).cuda(), True),
        Variable(x, requires_grad=True),
        Variable(x, requires_grad=flag),
        Variable(torch.ones(2), requires_grad=model.training),
        Variable(),
        Variable(None),
    )


def shared(weight, steps):
    buffer = torch.zeros(3)
    for _ in range(steps):
        total = Variable(buffer)
        total += weight
    filled = torch.zeros(3)
    filled[0] = weight[0]
    return Variable(filled), buffer.numpy()


def evaluate(model, data, target, memory):
    data, target = Variable(data), Variable(target)
    with torch.no_grad():
        memory.store(target)
        return model(data)


class Tied(nn.Module):
    def __init__(self, other, data):
        super().__init__()
        self.weight = Variable(other.weight)
        self.data = data

    def forward(self):
        return Variable(self.data)


def as_variable(x):
    if torch.is_tensor(x):
        x = Variable(x)
    return x


def placeholders(cuda):
    image = torch.FloatTensor(1)
    if cuda:
        image = Variable(image)
    return image
