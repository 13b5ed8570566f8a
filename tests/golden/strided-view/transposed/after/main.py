import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 3)

    def forward(self, frames):
        x = self.conv(frames.permute(0, 3, 1, 2).float()).relu()
        return x.reshape(x.size(0), -1)


def hits(output, target, k):
    _, ranked = output.topk(5, 1)
    ranked = ranked.t()
    correct = ranked == target.view(1, -1)
    return correct[:k].reshape(-1), ranked.clone().reshape(-1)


def clear(x):
    copy = x.t().clone()
    copy.view(-1)[0] = 0
    return copy
