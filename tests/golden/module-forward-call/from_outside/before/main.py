import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(2, 1)

    def forward(self, x):
        return self.head.forward(x)


def predict(model):
    return model.forward(torch.ones(2))


predict(Net().eval())
