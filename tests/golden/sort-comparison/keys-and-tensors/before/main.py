import torch


def order(scores, names, dim):
    return scores.sort(dim), torch.sort(scores, 0), sorted(names, key=len)
