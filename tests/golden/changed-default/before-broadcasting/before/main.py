import torch.nn.functional as F


def pull(left, right, is_same):
    return (is_same * F.pairwise_distance(left, right)).mean()
