import torch
from torch.autograd import Variable
def centre(x):
    m = torch.FloatTensor([0.5])
    if isinstance(x, torch.autograd.variable.Variable):
        m = Variable(m, requires_grad=False)
    return x - m
print(centre(torch.ones(1)))
