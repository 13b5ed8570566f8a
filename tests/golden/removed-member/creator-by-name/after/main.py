import torch


def describe(photo):
    result = torch.ones(1, requires_grad=True) * 2
    return getattr(result, "grad_fn", None), getattr(photo, "creator", None)
