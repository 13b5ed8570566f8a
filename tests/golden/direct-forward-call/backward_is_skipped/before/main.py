from torch import nn

from ops import Flip, Round

rounded = Round.forward


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.flip = Flip()

    def forward(self, x):
        return self.flip.forward(x) + Flip().forward(x) + Round.forward(None, x) + rounded(None, x)
