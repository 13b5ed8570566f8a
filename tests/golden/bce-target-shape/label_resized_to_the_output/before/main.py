import torch
import torch.nn as nn
from torch.autograd import Variable
net = nn.Sequential(nn.Conv2d(1, 1, 3), nn.Sigmoid())
criterion = nn.BCELoss()
label = torch.FloatTensor(1)
output = net(Variable(torch.rand(2, 1, 4, 4)))
label.resize_(output.size()).fill_(1)
err = criterion(output, Variable(label))
err.backward()
print(err.data[0])
