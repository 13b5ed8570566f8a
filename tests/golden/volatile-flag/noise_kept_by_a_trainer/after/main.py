import torch
from torch.autograd import Variable


class Sampler(object):
    def __init__(self, net, noise):
        self.net = net
        self.noise = noise

    @torch.no_grad()
    def sample(self):
        return self.net(self.noise)


noise = Variable(torch.ones(1, 3))
samplers = {"fixed": Sampler(torch.nn.Linear(3, 2), noise)}
for name in samplers:
    print("graph built (0.3: False):", samplers[name].sample().requires_grad)
