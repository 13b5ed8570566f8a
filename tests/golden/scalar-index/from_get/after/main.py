import torch


def report(x):
    figures = {"mean": torch.mean(x), "sizes": [1, 2]}
    return float(figures.get("mean").item()), figures.get("sizes")[0]
