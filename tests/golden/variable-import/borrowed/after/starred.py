import torch
from torch.autograd import Variable

noise = torch.randn(2)
