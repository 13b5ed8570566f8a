import torch
from torch.autograd import Variable

__all__ = ['Variable', 'noise']
noise = torch.randn(2)
