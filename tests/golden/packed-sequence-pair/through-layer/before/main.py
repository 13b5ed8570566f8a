import torch
from torch.nn.utils.rnn import pack_padded_sequence as pack


def packed(x):
    return pack(x, [2, 1])


out, _ = torch.nn.GRU(1, 1)(packed(torch.ones(2, 2, 1)))
flat, sizes = out
print(sizes.tolist())
