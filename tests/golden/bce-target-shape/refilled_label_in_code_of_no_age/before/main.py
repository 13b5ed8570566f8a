import torch
import torch.nn as nn
class D(nn.Module):
    def __init__(self):
        super().__init__()
        self.main = nn.Sequential(nn.Conv2d(1, 1, 4), nn.Sigmoid())
    def forward(self, x):
        return self.main(x).view(-1, 1)
def train(loader, opt):
    netD = D()
    criterion = nn.BCELoss()
    label = torch.FloatTensor(8)
    for real in loader:
        label.resize_(opt.batchSize).fill_(1)
        errD = criterion(netD(real), label)
        print(errD.item())
import json, types
train([torch.rand(4, 1, 4, 4)], types.SimpleNamespace(**json.loads('{"batchSize": 4}')))
