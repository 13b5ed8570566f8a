import torch
from torch.autograd import Variable
def centre(x):
    m = torch.FloatTensor([0.5])
    return x - m
print(centre(torch.ones(1)))
