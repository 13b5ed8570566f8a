import torch
from torch import nn
class M(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("m", torch.arange(2) > 0)
    def forward(self, x):
        return x * (1 - self.m)
def prepare(net, kind):
    return net.type(kind)
print(prepare(*[nn.Sequential(M()), torch.float32])(torch.ones(2)).tolist())
