import tensorflow as tf
from torch.autograd import Variable


def optional(mask=None):
    return Variable(mask)


def gradient(weight, batch):
    return Variable(weight.grad), Variable(batch.get('mask'))


def hidden(x, **options):
    return Variable(x, **options), list(map(Variable, x))


def maybe(value):
    try:
        return Variable(value)
    except TypeError:
        return tf.Variable(value)
