import random

import numpy as np
import torch
from torch.nn.utils.rnn import pack_padded_sequence


def encode(words, lengths):
    lengths, order = torch.sort(lengths, descending=True)
    return pack_padded_sequence(words[order], lengths.cpu())


encode(words, torch.tensor([3, 2]).cuda())
BETAS = (0.0, 0.9)
optimizer = torch.optim.Adam(weights, 1e-4, BETAS)
recalls = np.linspace(0.0, 1.00, int(np.round((1.00 - 0.0) / 0.01) + 1))
batch = np.stack([image for image in images])
seed = random.randint(0, int(1e6))
text = open("a.txt", "r").read()
layer = torch.nn.Conv2d(1, 8, (3, 300)).train(False)
layer.weight.data.uniform_(0.1, -0.1)
