import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(2, 2)
        self.act = nn.ReLU()
    def forward(self, x):
        out = self.act(self.fc(x))
        out += 1
        return out
net = Net().requires_grad_(False)
seen = []
net.act.register_forward_hook(lambda m, i, o: seen.append(o))
print(net(torch.ones(2)).tolist(), seen[0].tolist())
