import torch
from torch import nn
from torch.autograd import Variable
net = nn.Linear(2, 1)
opt = torch.optim.SGD(net.parameters(), .1)
steps = torch.optim.lr_scheduler.StepLR(opt, 1, .5)
opt.step(); steps.step()
print(steps.get_lr())
