import torch
from torch.autograd import Variable

steps = Variable(torch.arange(6))
print((steps / 4).float(), (steps - 3) // 2, (steps / 4).long(), steps.float() / 4)
print(torch.ones(3).gt(0).sum() / 2)
