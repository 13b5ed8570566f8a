import torch
from torch.autograd import Variable
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence


def pack(rows, lengths, volatile=False):
    packed = pack_padded_sequence(rows, lengths, batch_first=True)
    data = Variable(packed.data, volatile=volatile)
    return PackedSequence(data, packed.batch_sizes)


class Batches:
    def __init__(self, train):
        self.train = train

    def __iter__(self):
        yield pack(torch.ones(2, 3, 4), [3, 2], volatile=not self.train)


rnn = torch.nn.GRU(4, 2)
for batch in Batches(train=False):
    print("graph built (0.3: False):", rnn(batch)[1].requires_grad)
