import torch


def flatten(x, y):
    hits = x.t().eq(y)
    return (
        hits.contiguous().view(-1),
        hits[0].view(-1),
        (y + x.t()).view(-1),
        x.t().t().clone().view(-1),
        x.t().clone(memory_format=torch.contiguous_format).view(-1),
        x.t().mm(y).view(-1),
        x.transpose(1, 2).float().view(2, 3, 2, -1),
        x[:2].view(-1),
    )
