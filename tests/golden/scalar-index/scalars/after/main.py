import torch
import torch.nn as nn
import torch.nn.functional as F

from metrics import Meter, accuracy


class Trainer:
    def __init__(self, args):
        self.criterion = nn.CrossEntropyLoss(size_average=False).cuda()
        self.best = torch.ones(3).max()

    def step(self, model, x, y, meter):
        output = model(x)
        loss = self.criterion(output, y)
        meter.update(loss.item(), x.size(0))
        top1, top5 = accuracy(output.data, y, (1, 5))
        meter.update(top1.item(), x.size(0))
        self.best.data[...] = 0
        return (loss / x.size(0)).item(), loss.data.numpy()[()].astype(int)


def train(objective, batches):
    total = 0
    for batch in batches:
        value = objective(batch)
        value.backward()
        total += value.item()
    return total


def penalize(output, target, weight):
    loss = F.mse_loss(output, target)
    loss = loss + weight.abs().sum()
    loss.backward()
    print("%.3f" % output.norm().item(), output.mean().data.item())


def summed(pairs):
    loss = 0
    for output, target in pairs:
        loss += F.l1_loss(output, target)
    return loss.item()


def logged(output):
    terms = {"mean": torch.mean(output), "top": torch.max(output)}
    return {name: term.item() for name, term in terms.items()}
