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
        meter.update(loss.data[0], x.size(0))
        top1, top5 = accuracy(output.data, y, (1, 5))
        meter.update(top1[0], x.size(0))
        self.best.data[0] = 0
        return (loss / x.size(0)).data.cpu().numpy()[0], loss.data.numpy()[0].astype(int)


def train(objective, batches):
    total = 0
    for batch in batches:
        value = objective(batch)
        value.backward()
        total += value.data[0]
    return total


def penalize(output, target, weight):
    loss = F.mse_loss(output, target)[0]
    loss = loss + weight.abs().sum()[0]
    loss.backward()
    print("%.3f" % output.norm()[0], output.mean().data[0].item())


def summed(pairs):
    loss = 0
    for output, target in pairs:
        loss += F.l1_loss(output, target)
    return loss.data[0]


def logged(output):
    terms = {"mean": torch.mean(output), "top": torch.max(output)}
    return {name: term.data.tolist()[0] for name, term in terms.items()}
