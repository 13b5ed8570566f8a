import torch


def prune(weights: torch.Tensor):
    masks = {}
    for index in range(2):
        masks[index] = torch.gt(weights, index)
    for index in masks:
        weights[~masks[index]] = 0
