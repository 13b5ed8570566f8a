from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence


def forward(input):
    is_packed = isinstance(input, PackedSequence)
    if is_packed:
        input, batch_sizes = input
    else:
        input, state = input
    return input


packed = pack_padded_sequence(x, lengths)
data, sizes = packed
