import torch


def sample(length):
    padding = torch.zeros(8, dtype=torch.uint8)
    padding[length:] = 1
    return {"words": torch.rand(8), "padding": padding}


def real_words(loader):
    return [batch["words"][batch["padding"] == 0] for batch in loader]
