import torch


def hardest(distances: torch.Tensor):
    found = []
    for row in distances:
        found.append(row.max())
    return torch.cat(found), torch.cat((distances.min(), distances.mean()), 0)
