import torch
from torch.autograd import Variable

x = Variable(torch.ones(2, 1))
w = Variable(torch.ones(1), requires_grad=True)
x.data.t_()
print(x.shape, (x * w).sum().item())
