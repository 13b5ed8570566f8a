import functools

import torch
from torch import autograd

Variable = lambda *args, **kwargs: autograd.Variable(*args, **kwargs).cuda()
frozen = functools.partial(autograd.Variable, volatile=True)


def act(model, state):
    return model(Variable(torch.FloatTensor(state), volatile=True)).max(1)[1].data


def predict(model, state):
    return model(frozen(state))


class Recurrent(torch.nn.Module):
    def init_hidden(self, size, volatile=False):
        return autograd.Variable(torch.zeros(size), volatile=volatile)


def decode(model, words):
    scores = model.rnn(words, model.init_hidden(2, volatile=True))
    return scores.data
