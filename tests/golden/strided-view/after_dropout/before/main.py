import torch.nn.functional as F


def encode(states):
    return F.dropout(states.transpose(0, 1), 0.5, training=True)


def attend(x):
    return x.view(-1, x.size(-1))


attend(encode(states))
