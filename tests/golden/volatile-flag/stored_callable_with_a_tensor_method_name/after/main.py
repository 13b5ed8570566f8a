from torch.autograd import Variable
import torch


class Reader(object):
    def __init__(self, network, options):
        self.network = network
        self.device = options.mover
        self.cuda = options.mover

    def encode(self, words, train=False):
        with torch.set_grad_enabled(torch.is_grad_enabled() and bool(train)):
            ids = self.device(Variable(words))
            return self.network(ids)

    @torch.no_grad()
    def score(self, words):
        ids = self.cuda(Variable(words))
        return self.network(ids)
