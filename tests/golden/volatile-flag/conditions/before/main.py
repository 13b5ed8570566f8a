import torch
from torch.autograd import Variable


def epoch(model, criterion, loader, optimizer, phase):
    for data, target in loader:
        data = Variable(data, volatile=(phase != 'train'))
        output = model(data)
        loss = criterion(output, Variable(target))
        if phase == 'train':
            loss.backward()
            optimizer.step()


def branches(model, data, evaluate):
    if evaluate:
        data = Variable(data, volatile=True)
    else:
        data = Variable(data)
    return model(data)


def chosen(model, data, optimizer):
    data = Variable(data) if optimizer else Variable(data, volatile=True)
    return model(data)


def early(model, data, evaluate):
    if evaluate:
        return model(Variable(data, volatile=True))
    return model(Variable(data))
