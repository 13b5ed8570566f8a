import torch


def pool(x, how):
    return getattr(torch, how)(x, 1).squeeze(1)


def normalize(x):
    for name in ("sum", "mean"):
        reduce = getattr(x, name)
        x = x / reduce(1).expand_as(x)
    return getattr(x, "transpose")(1)


pool(scores, "mean")
