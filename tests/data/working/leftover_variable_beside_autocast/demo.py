import torch
from torch.autograd import Variable

noise = Variable(torch.ones(1))
