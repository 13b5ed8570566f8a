import torch
import torch.nn.functional as F


def firsts(layer, output, target, words):
    loss = F.cross_entropy(output, target, reduction="none")
    packed = torch.nn.utils.rnn.pack_sequence(words)
    return loss.data[0] + 1, layer.bias.data[0] * 2, packed.data[0] + 1, output.detach().numpy()[0] + 1
