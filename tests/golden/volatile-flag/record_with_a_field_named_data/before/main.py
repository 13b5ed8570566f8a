from collections import namedtuple
import torch
from torch.autograd import Variable

Batch = namedtuple("Batch", ["data", "target"])

net = torch.nn.Linear(3, 2)
batch = Batch(Variable(torch.ones(1, 3), volatile=True), Variable(torch.ones(1), volatile=True))
scores = net(batch.data)
print("graph built (0.3: False):", scores.requires_grad)
