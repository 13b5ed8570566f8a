from collections import namedtuple
import torch
from torch.autograd import Variable

Batch = namedtuple("Batch", ["data", "target"])

net = torch.nn.Linear(3, 2)
batch = Batch(Variable(torch.ones(1, 3)), Variable(torch.ones(1)))
with torch.no_grad():
    scores = net(batch.data)
print("graph built (0.3: False):", scores.requires_grad)
