import torch


def totals(x: torch.Tensor, others):
    mixed = [x.sum()]
    mixed.extend(others)
    return torch.cat([x.sum(0), x.sum(1)]), torch.cat([x.sum().view(1)]), torch.cat(mixed), torch.cat(others)
