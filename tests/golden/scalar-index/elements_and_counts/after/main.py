import torch


def raise_last(parts):
    distances = torch.cat(parts)
    torch.atleast_1d(distances[-1].data)[0] = 10.0


def clear_padding(layer):
    layer.weight.data[0] = 0


def accuracy(output: torch.Tensor, target):
    hits = output.argmax(1).eq(target)
    return [hits[:k].float().sum().mul_(100.0 / len(target)) for k in (1, 2)]


def record(log, output, target):
    first, second = accuracy(output, target)
    log["first"] = first.item()


def word(words, best):
    return words[best.data[0]]
