import torch
from torch.autograd import Variable
z = torch.ones(3)
v = z.detach()
v.unsqueeze_(0)
print(z.shape)
def g():
    y = torch.ones(3)
    w = y.detach()
    w.unsqueeze_(0)
    return y.size(), w
