import torch


def bands(labels: torch.Tensor, limits):
    band = None
    for limit in limits:
        is_above = labels >= limit
        band = band.byte() + is_above if band is not None else is_above
    # Another rule asks about `band` first, and so decides where its cycle is entered.
    first = band.data[0]
    return first, [torch.masked_select(labels, band == number) for number in range(len(limits))]
