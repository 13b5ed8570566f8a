import torch


def report(x):
    figures = {"mean": torch.mean(x), "sizes": [1, 2]}
    return float(figures.get("mean")[0]), figures.get("sizes")[0]
