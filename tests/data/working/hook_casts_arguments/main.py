import torch
from torch import nn
class Blend(nn.Module):
    def forward(self, mask):
        return 1 - mask
m = Blend()
m.register_forward_pre_hook(lambda mod, a: a[0].float())
print(m(torch.tensor([1, 0]) > 0).tolist())
