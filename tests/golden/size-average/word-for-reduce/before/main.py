import torch.nn.functional as F


def weighted(logits, target, weights):
    return (weights * F.binary_cross_entropy_with_logits(logits, target, reduce="none")).sum()
