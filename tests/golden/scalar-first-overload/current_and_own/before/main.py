import re

import numpy as np
import torch


def update(meter, pattern, x, y):
    meter.add(1, x)
    pattern.sub('', re.sub('a', 'b', 'c'))
    np.add(x, y, x)
    x.add_(y, alpha=2).addcmul_(x, y).addmm_(x, y, beta=0)
    return torch.add(x, y), torch.addmm(x, x, y)


def remember(state, action):
    memory = rl.ReplayBuffer()
    if memory.size() < 10:
        memory.add(state, action)
