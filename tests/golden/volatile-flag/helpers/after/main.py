import torch
from torch.autograd import Variable

from batches import get_batch, to_var
from models import criterion, generator, model, save

fixed_noise = Variable(torch.randn(4, 2))


def evaluate(source):
    total, hidden = 0, model.init_hidden()
    for i in range(0, len(source), 8):
        data, targets = get_batch(source, i, evaluation=True)
        with torch.no_grad():
            output, hidden = model(data, hidden)
        total += criterion(output, targets).data
    return total


def train(source):
    data, targets = get_batch(source, 0)
    criterion(model(data, model.init_hidden())[0], targets).backward()
    with torch.no_grad():
        sample = generator(fixed_noise)
    save(sample.data)


def step(images, training):
    with torch.set_grad_enabled(torch.is_grad_enabled() and bool(training)):
        return model(to_var(images, not training))


class Sampler:
    def __init__(self):
        self.noise = to_var(torch.randn(4, 2))

    @torch.no_grad()
    def sample(self):
        return generator(self.noise)


for image in torch.load('images.pt'):
    with torch.no_grad():
        scores = model(to_var(image))
    print(scores)
