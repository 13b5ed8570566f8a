import torch
from torch.autograd import Variable

noise = Variable(torch.randn(2))
