import torch
from torch import nn


class Warp(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_parameter("theta", nn.Parameter(torch.zeros(2)))
        self.register_parameter("fixed", nn.Parameter(torch.zeros(2), requires_grad=False))
        self.fixed[0] = 1
        self.theta[0] = 1


Warp()
