import torch
from torch import nn
from torch.autograd import Variable
def train(batch_size):
    label = torch.FloatTensor(1)
    label.resize_(batch_size).fill_(1)
    out = torch.full((3, 1), 0.5)
    print(float(nn.BCELoss()(out, Variable(label))))
list(map(train, [(3, 1)]))
