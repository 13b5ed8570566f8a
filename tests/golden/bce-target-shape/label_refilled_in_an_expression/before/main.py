import torch, json
from torch import nn
from torch.autograd import Variable
def train(opt):
    label = torch.FloatTensor(1)
    crit = nn.BCELoss()
    for _ in range(2):
        out = Variable(torch.full((3, 1), 0.5))
        labelv = Variable(label.resize_(opt["n"]).fill_(1))
        print(crit(out, labelv).data[0])
        labelv = Variable(label.fill_(0))
        print(crit(out, labelv).data[0])
train(json.loads('{"n": 3}'))
