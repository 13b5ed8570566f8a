import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Filter(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(1, 1, 1)
        self.conv.weight.requires_grad = False
        self.conv.weight[0] = 1
        self.conv.bias.data[0] = 1
        self.fixed = nn.Parameter(torch.zeros(2), requires_grad=False)
        self.fixed[0] = 1

    @torch.no_grad()
    def reset(self):
        self.conv.bias.zero_()

    def hook(self):
        self.conv.bias.zero_()


Filter().reset()
copy = x.clone()
copy[0] = 1
x[x > 0].mul_(2)
