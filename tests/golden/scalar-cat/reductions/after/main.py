import torch


def hardest(distances: torch.Tensor):
    found = []
    for row in distances:
        found.append(row.max())
    return torch.stack(found), torch.stack((distances.min(), distances.mean()), 0)
