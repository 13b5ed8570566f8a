import torch
from torch.autograd import Variable
z = torch.ones(3)
v = Variable(z)
v.unsqueeze_(0)
print(z.shape)
def g():
    y = torch.ones(3)
    w = Variable(y)
    w.unsqueeze_(0)
    return y.size(), w
