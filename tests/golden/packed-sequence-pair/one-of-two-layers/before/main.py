from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence


class Plain(nn.Module):
    def forward(self, packed):
        return PackedSequence(packed.data * 2, packed.batch_sizes)


class Encoder(nn.Module):
    def __init__(self, is_recurrent):
        super().__init__()
        self.is_recurrent = is_recurrent
        self.layer = nn.GRU(4, 4) if is_recurrent else Plain()

    def forward(self, x, lengths):
        packed = pack_padded_sequence(x, lengths)
        if self.is_recurrent:
            packed, _ = self.layer(packed)
            return packed
        return self.layer(packed)
