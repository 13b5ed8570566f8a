"""Domain-adversarial training on made-up data, as it was written for PyTorch 0.4."""
import torch
import torch.nn.functional as F
from torch import nn
from torch.autograd import Variable

from reversal import GradFlip

encoder, classifier, critic = nn.Linear(4, 3), nn.Linear(3, 2), nn.Linear(3, 2)
parameters = [p for layer in (encoder, classifier, critic) for p in layer.parameters()]
for p in parameters:
    p.data.copy_(torch.linspace(-0.5, 0.5, p.numel()).view_as(p))
optimizer = torch.optim.SGD(parameters, lr=0.1)

inputs = Variable(torch.linspace(-1, 1, 24).view(6, 4))
labels, domains = torch.LongTensor([0, 1, 0, 1, 1, 0]), torch.LongTensor([0, 0, 0, 1, 1, 1])
for step in range(3):
    features = encoder(inputs).tanh()
    loss = F.cross_entropy(classifier(features), labels, size_average=False)
    loss = loss + F.cross_entropy(critic(GradFlip(0.5)(features)), domains)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print("step %d: loss %.4f" % (step, loss.item()))
