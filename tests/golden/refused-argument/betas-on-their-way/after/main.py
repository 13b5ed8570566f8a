from functools import partial

import torch


def optimizers(weights, name, plot):
    settings = dict(lr=0.1, betas=(0.0, 0.9))
    later = partial(torch.optim.Adam, betas=(0.0, 0.9))
    plot(betas=(0, 1))
    return torch.optim.Adam(weights, **settings), later, getattr(torch.optim, name)(weights, betas=(0.0, 0.9))
