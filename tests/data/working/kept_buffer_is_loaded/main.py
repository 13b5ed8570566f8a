import torch
from torch import nn
from torch.autograd import Function


class Id(Function):
    @staticmethod
    def forward(ctx, x):
        return x

    @staticmethod
    def backward(ctx, g):
        return g


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("scale", torch.ones(2))
        self.view = Id.apply(self.scale)

    def forward(self, x):
        return x * self.view


n = Net()
n.load_state_dict({"scale": torch.full((2,), 3.0)})
print(n(torch.ones(2)).tolist())
