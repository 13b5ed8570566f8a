import torch
from torch.autograd import Variable

steps = Variable(torch.arange(6))
record((steps / 4).float(), (steps - 3) // 2, (steps / 4).long(), steps.float() / 4)
record(torch.ones(3).gt(0).sum() / 2)
