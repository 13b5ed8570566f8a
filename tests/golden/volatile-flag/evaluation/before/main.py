import torch
from torch.autograd import Variable


def test(model, loader):
    model.eval()
    correct = 0
    for data, target in loader:
        data, target = Variable(data, volatile=True), Variable(target)
        correct += model(data).data.max(1)[1].eq(target.data).sum()
    return correct


def validate(model, criterion, loader, meter, checkpoint):
    for data, target in loader:
        data = Variable(data, volatile=True)
        target = Variable(target, volatile=True)
        # compute output
        output = model(data)
        loss = criterion(output, target)
        meter.update(loss.item())
    checkpoint(model)


def both(model, clean, noisy):
    reference = model(Variable(clean, volatile=True))
    student = model(Variable(noisy))
    return reference, student


def predictions(model, batches):
    for batch in batches:
        yield model(Variable(batch, volatile=True))


def ensemble(models, images, report):
    inputs = [Variable(each, volatile=True) for each in images]
    report("started")
    votes = []
    for index, image in enumerate(inputs):
        votes.append(models[index](image))
    return torch.cat(votes)


def assigned(model, images):
    images = Variable(images)
    images.volatile = True
    return model(images)


def switched_off(model, images):
    return model(Variable(images, volatile=False))


def handed_on(cell, x: torch.Tensor):
    return cell(x, Variable(x.data.new(2, 3).zero_(), volatile=x.volatile))


class Painter:
    def forward(self):
        self.real = Variable(self.input)
        self.fake = self.net(self.real)

    def test(self):
        self.real = Variable(self.input, volatile=True)
        self.fake = self.net(self.real)

    def optimize(self):
        self.forward()
        self.fake.mean().backward()


def with_penalty(model, images, weight):
    results = []
    results.append(weight * weight)
    results.append(model(Variable(images, volatile=True)))
    return results
