import torch
from torch.autograd import Variable

__all__ = ['Variable', 'noise']
noise = Variable(torch.randn(2))
