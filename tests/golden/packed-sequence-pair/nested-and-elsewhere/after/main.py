from torch import nn
from torch.nn.utils.rnn import pack_sequence

from losses import same, total


def run(rows, pair):
    packed = pack_sequence(rows)
    (flat, sizes, *_), (hidden, cell) = nn.LSTM(2, 2)(packed)
    same(packed)
    first, second = same(pair)
    return total(packed)
