import torch


def describe(photo):
    result = torch.ones(1, requires_grad=True) * 2
    return getattr(result, "creator", None), getattr(photo, "creator", None)
