from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

packed = pack_padded_sequence(x, lengths)
data, sizes, _, _ = packed
padded, lengths = pad_packed_sequence(packed)
output, state = lstm(packed)
