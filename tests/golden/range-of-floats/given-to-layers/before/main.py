import torch
from torch import nn


class P(nn.Module):
    def __init__(self):
        super(P, self).__init__()
        self.e = nn.Embedding(5, 2)
        self.ce = nn.CrossEntropyLoss()

    def forward(self, x):
        pos = torch.arange(0, x.size(0)).unsqueeze(0).expand(1, 3)
        lab = torch.arange(0, 2)
        return self.e(pos).sum() + self.ce(x[:2], lab)


print(P()(torch.ones(3, 2)))
