import torch
from torch.autograd import Variable

steps = Variable(torch.arange(6))
record(torch.div(steps, 4, rounding_mode="trunc").float(), torch.div(steps - 3, 2, rounding_mode="trunc"), (steps / 4).long(), steps.float() / 4)
record(torch.div(torch.ones(3).gt(0).sum(), 2, rounding_mode="trunc"))
