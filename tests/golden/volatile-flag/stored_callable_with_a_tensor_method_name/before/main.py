from torch.autograd import Variable


class Reader(object):
    def __init__(self, network, options):
        self.network = network
        self.device = options.mover
        self.cuda = options.mover

    def encode(self, words, train=False):
        ids = self.device(Variable(words, volatile=not train))
        return self.network(ids)

    def score(self, words):
        ids = self.cuda(Variable(words, volatile=True))
        return self.network(ids)
