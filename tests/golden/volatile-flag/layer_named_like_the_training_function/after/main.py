from torch import nn
from torch.autograd import Variable
import torch


class Painter(nn.Module):
    def __init__(self):
        super(Painter, self).__init__()
        self.main = nn.Sequential(nn.Linear(2, 2))

    def forward(self, noise):
        return self.main(noise)


def main(noise, fixed):
    painter = Painter()
    painter(noise).sum().backward()
    with torch.no_grad():
        sample = painter(Variable(fixed))
    print(sample.data)
