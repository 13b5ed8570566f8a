import torch
from torch import nn


class Net(nn.Linear):
    def forward(self, x):
        self.total = x.mm(self.weight)
        self.total += x
        self.hidden = torch.relu(self.total).clone()
        self.hidden += x
        return self.hidden


Net(2, 2)(torch.ones(1, 2)).sum().backward()
