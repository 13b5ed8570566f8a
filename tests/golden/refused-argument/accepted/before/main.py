import numpy as np
import torch
from torch.nn.utils.rnn import pack_padded_sequence

lengths = torch.tensor([3, 2]).cuda()
packed = pack_padded_sequence(words, lengths.cpu())
optimizer = torch.optim.Adam(weights, betas=(0.5, 0.999))
grid = np.linspace(0, 1, 10), np.stack([a, b]), np.array([[1, 2], [3, 4]]), np.array(data, copy=False)
