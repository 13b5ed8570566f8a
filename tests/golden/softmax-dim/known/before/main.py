import torch.nn as nn
import torch.nn.functional as F


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Sequential(nn.Linear(8, 4), nn.ReLU())
        self.softmax = nn.Softmax()

    def forward(self, x):
        x = self.head(x.view(-1, 8))
        return F.log_softmax(x), F.softmax(x.unsqueeze(0)), self.softmax(x)
