import torch
from torch import nn
class Gate(nn.Module):
    def forward(self, x): return x > 0.5
g = Gate()
g.register_forward_hook(lambda m, i, o: o.float())
print((1 - g(torch.tensor([.2, .7]))).tolist())
