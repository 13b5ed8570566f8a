import torch
from torch.autograd import Variable

middle = Variable(torch.arange(0, 4)).mean()
inside = torch.arange(0, 4) < 2
