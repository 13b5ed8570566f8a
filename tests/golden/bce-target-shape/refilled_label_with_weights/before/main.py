import torch, json
from torch import nn
from torch.autograd import Variable
def train(opt):
    label = torch.FloatTensor(1)
    crit = nn.BCELoss(torch.ones(3, 1))
    crit = crit.to("cpu")
    for _ in range(2):
        label.resize_(opt["n"]).fill_(1)
        out = Variable(torch.full((3, 1), 0.5)).view(-1, 1)
        print(crit(out, Variable(label)).data[0])
train(json.loads('{"n": [3, 1]}'))
