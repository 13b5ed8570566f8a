import torch
from torch import nn
from torch.autograd import Variable


def train(batch_size):
    D = nn.Sequential(nn.Linear(2, 1), nn.Sigmoid())
    for q in D.parameters():
        q.data.fill_(0.1)
    label = torch.FloatTensor(1)
    crit = nn.BCELoss()
    label.resize_(batch_size).fill_(1)
    out = D(Variable(torch.ones(3, 2)))
    print(float(crit(out.reshape(-1), Variable(label).reshape(-1))))


list(map(train, [3]))
