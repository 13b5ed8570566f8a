import torch
import torch.nn.functional as F
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Net(nn.Module):
    def forward(self, t):
        out = F.leaky_relu(t)
        out += t
        out = F.relu(out) * 2
        out += t
        if not self.training:
            out = out.sigmoid()
            out[0] += 1
        return out


Net()(x).sum().backward()
with torch.no_grad():
    shown = F.relu(x)
    shown += 1
counts = torch.ones(2).relu()
counts += 1
