import torch
from torch.autograd import Variable


class Dataset:
    def __getitem__(self, index):
        return Variable(self.rows[index], volatile=self.frozen)


def trained(model, images):
    model(Variable(images, volatile=True)).sum().backward()


def entangled(model, first, second):
    return model(Variable(first, volatile=True)), model(Variable(second))


def random_flag(model, images, coin):
    return model(Variable(images, volatile=coin()))


def changed_flag(model, images, testing):
    images = Variable(images, volatile=testing)
    testing = False
    return model(images)


def lazy(model, batches):
    return (model(Variable(each, volatile=True)) for each in batches)


def stored(batch):
    batch.source = Variable(batch.source, volatile=True)


def frozen(model):
    for parameter in model.parameters():
        parameter.volatile = True


def cleared_for_a_stranger(future: torch.Tensor):
    future.volatile = False
    return future


def options(model, images):
    given = {'volatile': True}
    return model(Variable(images, **given))


def style_loss(features, image, style):
    wanted = features(Variable(style, volatile=True))
    return (features(image) - wanted).pow(2).mean()
