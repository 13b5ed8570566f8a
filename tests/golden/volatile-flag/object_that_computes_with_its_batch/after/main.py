import torch
from torch.autograd import Variable


class Batch(object):
    def __init__(self, rows):
        self.rows = rows

    @torch.no_grad()
    def score(self, net):
        return net(self.rows)


net = torch.nn.Linear(3, 2)
batch = Batch(Variable(torch.ones(1, 3)))
print("graph built (0.3: False):", batch.score(net).requires_grad)
