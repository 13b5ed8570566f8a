import torch
from torch.autograd import Variable


def epoch(model, criterion, loader, optimizer, phase):
    for data, target in loader:
        data = Variable(data)
        with torch.set_grad_enabled(torch.is_grad_enabled() and phase == 'train'):
            output = model(data)
            loss = criterion(output, Variable(target))
        if phase == 'train':
            loss.backward()
            optimizer.step()


def branches(model, data, evaluate):
    if evaluate:
        data = Variable(data)
    else:
        data = Variable(data)
    with torch.set_grad_enabled(torch.is_grad_enabled() and not evaluate):
        return model(data)


def chosen(model, data, optimizer):
    data = Variable(data) if optimizer else Variable(data)
    with torch.set_grad_enabled(torch.is_grad_enabled() and bool(optimizer)):
        return model(data)


def early(model, data, evaluate):
    if evaluate:
        with torch.no_grad():
            return model(Variable(data))
    return model(Variable(data))
