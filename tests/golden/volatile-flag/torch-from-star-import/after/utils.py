import torch
from torch.autograd import Variable
