import torch


def prune(weights: torch.Tensor):
    masks = {}
    for index in range(2):
        masks[index] = torch.gt(weights, index)
    for index in masks:
        weights[1 - masks[index]] = 0
