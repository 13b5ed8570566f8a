from torch.autograd import Variable
import torch


def step(model, criterion, images, labels, training):
    inputs = Variable(images)
    targets = Variable(labels)
    with torch.set_grad_enabled(torch.is_grad_enabled() and bool(training)):
        loss = criterion(model(inputs), targets)
    if training:
        loss.backward()
