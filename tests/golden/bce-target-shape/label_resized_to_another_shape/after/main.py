import torch
from torch.autograd import Variable

net = torch.nn.Sequential(torch.nn.Linear(3, 1), torch.nn.Sigmoid())
criterion = torch.nn.BCELoss()
label = torch.FloatTensor(1)
for rows, classes in [(torch.ones(4, 3), torch.zeros(4))]:
    label.resize_(classes.size()).fill_(1)
    output = net(Variable(rows))
    print(criterion(output.reshape(-1), Variable(label).reshape(-1)))
