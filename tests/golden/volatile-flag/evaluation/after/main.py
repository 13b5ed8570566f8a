import torch
from torch.autograd import Variable


@torch.no_grad()
def test(model, loader):
    model.eval()
    correct = 0
    for data, target in loader:
        data, target = Variable(data), Variable(target)
        correct += model(data).data.max(1)[1].eq(target.data).sum()
    return correct


def validate(model, criterion, loader, meter, checkpoint):
    for data, target in loader:
        data = Variable(data)
        target = Variable(target)
        # compute output
        with torch.no_grad():
            output = model(data)
            loss = criterion(output, target)
        meter.update(loss.item())
    checkpoint(model)


def both(model, clean, noisy):
    with torch.no_grad():
        reference = model(Variable(clean))
    student = model(Variable(noisy))
    return reference, student


@torch.no_grad()
def predictions(model, batches):
    for batch in batches:
        yield model(Variable(batch))


def ensemble(models, images, report):
    inputs = [Variable(each) for each in images]
    report("started")
    votes = []
    for index, image in enumerate(inputs):
        with torch.no_grad():
            votes.append(models[index](image))
    return torch.cat(votes)


def assigned(model, images):
    images = Variable(images)
    with torch.no_grad():
        return model(images)


def switched_off(model, images):
    return model(Variable(images))


def handed_on(cell, x: torch.Tensor):
    return cell(x, Variable(x.data.new(2, 3).zero_()))


class Painter:
    def forward(self):
        self.real = Variable(self.input)
        self.fake = self.net(self.real)

    @torch.no_grad()
    def test(self):
        self.real = Variable(self.input)
        self.fake = self.net(self.real)

    def optimize(self):
        self.forward()
        self.fake.mean().backward()


def with_penalty(model, images, weight):
    results = []
    results.append(weight * weight)
    with torch.no_grad():
        results.append(model(Variable(images)))
    return results
