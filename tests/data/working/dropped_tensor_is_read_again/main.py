import torch
from torch import nn
import torch.nn.functional as F
class Blk(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(2, 8)
    def forward(self, x):
        h = torch.relu(self.fc(x))
        d = F.dropout(h, 0.5, True, inplace=True)
        return d + h
print(Blk()(torch.ones(2)).tolist())
